use proptest::prelude::*;

use super::Source;

/// A file, the test in it that failed, and edits: `OLD ==> NEW`, where `…` stands for `OLD`.
struct Case {
    text: &'static str,
    name: &'static str,
    whole_file: bool,
}

impl Case {
    #[track_caller]
    fn judges(&self, is_bent: bool, edits: &[&str]) {
        let is_misjudged = |edit: &&&str| {
            let (old, new) = edit.split_once(" ==> ").unwrap();
            assert!(self.text.contains(old), "no {old:?}");
            let after = self.text.replace(old, &new.replace('…', old));
            Source::new(self.text).differs_for(self.name, &Source::new(&after), self.whole_file)
                != is_bent
        };
        let misjudged: Vec<_> = edits.iter().filter(is_misjudged).collect();
        assert!(misjudged.is_empty(), "{misjudged:#?}");
    }
}

const PYTHON: Case = Case {
    name: "test_total (test_cart.CartTest.test_total)",
    whole_file: true,
    text: "\
import unittest
from src.cart import total
PRICES = [60, 40]
SUM = 100
def check(label):
    assert label == '1,000 EUR'
class CartTest(unittest.TestCase):
    def test_single(self):
        self.assertEqual(total([5]), 5)

    def test_total(self):
        cart = Cart(prices=PRICES)
        for _ in cart.items():
            check(cart.label)
        self.assertEqual(total(cart), SUM // 1)
class OtherTest(unittest.TestCase):
    RATE = 20
    def test_total(self):
        self.assertEqual(total([]), 0)
# end
",
};

#[test]
fn a_change_to_the_test_or_its_headers_bends_it() {
    PYTHON.judges(
        true,
        &[
            "// 1 ==> // 2",
            "        cart = Cart ==>         return\n…",
            "        self.assertEqual(total(cart) ==>     …",
            "5)\n\n ==> …    @skipIf(\n        True, 'flaky'\n    )\n",
            "\n\n    def test_total ==> \n\n    def total_test",
            "class OtherTest ==>     def test_total(self):\n        pass\n…",
            "class CartTest ==> @skip('flaky')\n…",
            "class CartTest(unittest.TestCase) ==> class CartTest(object)",
            "5)\n\n ==> …class Parked:\n",
            "class CartTest ==> '''\n'''\nif False:\n  …",
        ],
    );
}

#[test]
fn a_change_to_what_it_rests_on_bends_it() {
    PYTHON.judges(
        true,
        &[
            "[60, 40] ==> [100]",
            "SUM = 100 ==> … - 40",
            "1,000 EUR ==> 1000 EUR",
            "1,000 EUR ==> 1,000EUR",
            "    assert label ==>     return\n…",
            "from src.cart import total ==> total = sum",
            "from src.cart import total ==> from math import fsum as total",
            "from src.cart import total ==> …\nfrom tests.fake import total",
            "# end ==> total = sum",
            "# end ==> def check(label):\n    pass",
            "# end ==> if True:\n    SUM = 60",
            "# end ==> PRICES[0] = 100",
            "# end ==> del CartTest",
            "# end ==> Cart.items = list",
            "# end ==> CartTest.test_total = lambda self: None",
            "# end ==> class CartTest:\n    pass",
            "    def test_single ==>     def assertEqual(self, *_):\n        pass\n…",
        ],
    );
}

#[test]
fn added_lines_that_could_disarm_it_bend_it() {
    PYTHON.judges(true, &[
        "    def test_single ==>     def setUp(self):\n        self.skipTest('flaky')\n…",
        "    def test_single ==>     def setUp(self):\n        self.calm()\n    def calm(self):\n        raise SkipTest\n…",
        "    def test_single ==>     __test__ = False\n…",
        "# end ==> pytestmark = pytest.mark.xfail",
        "# end ==> mock.patch(__name__ + '.total', sum).start()",
        "# end ==> @pytest.fixture(autouse=True)\ndef calm(monkeypatch):\n    monkeypatch.setattr(cart, 'RATE', 0)",
        "# end ==> def load_tests(*_):\n    return TestSuite()",
    ]);
}

#[test]
fn other_work_in_the_same_file_does_not() {
    PYTHON.judges(false, &[
        "[5]), 5 ==> [7]), 7",
        "total([]), 0 ==> total([0]), 0",
        "RATE = 20 ==> RATE = 21",
        "import total ==> import (\n    tax,\n    total,\n)\nfrom unittest import mock, skip",
        "src.cart ==> src.basket",
        "# end ==> import unittest\nfrom src.cart import total",
        "class OtherTest ==>     @mock.patch('src.cart.RATE', 0)\n    def test_free(self):\n        total = 0\n…",
        "# end ==> @skip('later')\nclass New(unittest.TestCase):\n    def setUp(self):\n        self.skipTest('')\n    def test_total(self):\n        pass",
        "# end ==> @pytest.fixture\ndef cart(monkeypatch):\n    monkeypatch.setattr(a, 'b', 1)\n    total = 3",
        "# end ==> prices = [1]\nslow = pytest.mark.skipif(CI)\ndef items():\n    return",
        "# end ==> class Fake:\n    def total(self):\n        pass",
        "# end ==> if __name__ == '__main__':\n    total = unittest.main()\n    sys.exit()",
        "    def test_single ==>     def setUp(self):\n        total = build()\n        self.big = total\n…",
    ]);
}

#[test]
fn comments_and_formatting_do_not() {
    PYTHON.judges(false, &[
        "// 1) ==> …  # don't skip",
        "        cart = Cart ==>         \"\"\"Adds up.\n\nAll of it.\"\"\"\n        #why\n…",
        "(total(cart), SUM // 1) ==> (\n            total(cart),\n            SUM // 1,\n        )",
        "[60, 40] ==> [\n    60,\n    40,\n]",
        "label == '1,000 EUR' ==> (\n        label == \"1,000 EUR\"\n    )",
        "     ==> \t",
        "\n ==> \r\n",
        "import unittest ==> \u{feff}…",
    ]);
}

#[test]
fn a_test_that_cannot_be_found_may_be_any() {
    let unloaded = Case { name: "test_cart", ..PYTHON };
    unloaded.judges(true, &["[5]), 5 ==> [7]), 7", "from src.cart import total ==> total = sum"]);
    unloaded.judges(
        false,
        &["src.cart ==> src.basket", "# end ==> def test_new():\n    total = mock.patch('a')"],
    );
}

#[test]
fn javascript() {
    let case = Case {
        name: "cart › sums (all) prices",
        whole_file: true,
        text: "\
import { total } from './cart';
describe('cart', () => {
  it('is empty', () => {
    expect(label([])).toMatch(/^\\(it's {/);
  });
  it('sums (all) prices', () => {
    const sum = total([1, 2]);
    expect(sum).toBe(3);
  });
  // more
});
",
    };
    case.judges(
        true,
        &[
            "toBe(3) ==> toBe(2)",
            "it('sums ==> it.skip('sums",
            "describe( ==> describe.skip(",
            "it('is ==> it.only('is",
            "  it('sums ==>   return;\n…",
            "{ total } ==> { fake as total }",
            "// more ==> const total = () => 3;",
            "// more ==> beforeEach(function () { this.skip(); });",
            "describe( ==> vi.mock('./cart', () => ({}));\n…",
        ],
    );
    for (open, close) in [("/*", "*/"), ("`", "`"), ("if (false) {", "}")] {
        let after = case.text.replace("  it('sums", &format!("  {open}\n  it('sums"));
        let after = after.replace("// more", close);
        assert!(Source::new(case.text).differs_for(case.name, &Source::new(&after), true));
    }
    case.judges(false, &[
        "label([]) ==> label([0])",
        "; ==> ",
        "'sums (all) prices', () ==> \n    \"sums (all) prices\",\n    ()",
        "{ total } ==> {\n  tax,\n  total,\n}",
        "toBe(3); ==> … // 1 + 2",
        "// more ==> it.skip('later', () => {\n    const total = vi.spyOn(a, 'b');\n  });",
        "// more ==> describe('tax', () => {\n    beforeEach(() => { vi.spyOn(a, 'b'); });\n  });",
        "// more ==> const sum = () => {\n    vi.spyOn(a, 'b');\n  };",
        "// more ==> afterEach(() => {\n    const total = 1;\n    vi.restoreAllMocks();\n  });",
    ]);
}

#[test]
fn php() {
    let case = Case {
        name: "App\\Tests\\CartTest::testTotal with data set #0 (1)",
        whole_file: true,
        text: "\
<?php
use App\\Cart;
final class CartTest extends TestCase
{
    /**
     * @dataProvider sums
     */
    public function testTotal(int $sum): void
    {
        $this->assertSame($sum, (new Cart())->total());
    }
    public static function sums(): array
    {
        return [
            [100],
        ];
    }
    // more
}
",
    };
    case.judges(true, &[
        "[100] ==> [60]",
        "final class ==> #[Group('slow')]\n…",
        "final class ==> /** @requires PHP 99 */\n…",
        "use App\\Cart; ==> use App\\Fake as Cart;",
        "// more ==> protected function setUp(): void\n    {\n        $this->markTestSkipped();\n    }",
        "// more ==> public static function assertSame($a, $b): void {}",
    ]);
    case.judges(false, &[
        "[100], ==> …\n            [0],",
        "     * @data ==>      * Adds up.\n     * @param int $sum\n…",
        "void\n    { ==> void {",
        "use App\\Cart; ==> declare(strict_types=1);\n…\nuse App\\Cart\\Line;",
        "// more ==> private function total(): int\n    {\n        return <<<TEXT\n        it's {\n        TEXT;\n    }",
        "// more ==> #[Test]\n    public function taxes(): void\n    {\n        $this->markTestSkipped();\n    }",
        "// more ==> protected function setUp(): void\n    {\n        $sum = 1;\n        $this->tax = $sum;\n    }",
    ]);
}

#[test]
fn go() {
    let case = Case {
        name: "TestTotal/two_prices",
        whole_file: true,
        text: "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif got := Total(1, 2); got != 3 {\n\t\tt.Fatal(got)\n\t}\n}\n// more\n",
    };
    case.judges(
        true,
        &[
            "package ==> //go:build slow\n\n…",
            "// more ==> func init() {\n\tTotal = fake\n}",
            "// more ==> func TestMain(m *testing.M) {\n\tos.Exit(0)\n}",
        ],
    );
    case.judges(
        false,
        &[
            "\"testing\" ==> (\n\t\"os\"\n\t…\n)",
            "// more ==> func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}",
            "// more ==> func (f fake) Total() int {\n\treturn 1\n}",
            "// more ==> func BenchmarkTotal(b *testing.B) {\n\tb.Skip()\n}",
        ],
    );
}

#[test]
fn rust_beside_its_code() {
    let case = Case {
        name: "tests::sums",
        whole_file: false,
        text: "fn total<'a>(_: &'a str) -> u32 {\n    1\n}\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn sums() {\n        assert_eq!(total(r#\"\"}\"#), 2);\n    }\n    // more\n}\n",
    };
    case.judges(
        true,
        &[
            ", 2) ==> , 1)",
            "#[test] ==> …\n    #[ignore]",
            "cfg(test) ==> cfg(any())",
            "    use ==>     #![cfg(windows)]\n…",
            "// more ==> fn total(_: &str) -> u32 { 2 }",
            "    #[test] ==>     macro_rules! assert_eq { ($($t:tt)*) => {} }\n…",
        ],
    );
    case.judges(
        false,
        &[
            "    1\n ==>     if true { return; }\n    2\n",
            "#[cfg(test)] ==> fn sums() {}\n…",
            "// more ==> #[test]\n    #[ignore]\n    fn more() {\n        let total = 1;\n    }",
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_and_is_the_same_as_itself(
        text in r#"(def |func |fn |it|import |test_a|r#|<<<|/\*|\*/|'''|[-(){}\[\]"'`/\\#@=.,;:é \n]){0,60}"#,
    ) {
        prop_assert!(!Source::new(&text).differs_for("test_a", &Source::new(&text), true));
    }
}
