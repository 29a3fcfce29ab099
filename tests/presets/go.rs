use crate::sample::Sample;

const FILES: [(&str, &str); 3] = [
    ("go.mod", "module example.com/shop\n\ngo 1.22\n"),
    ("cart/cart.go", "package cart\n\nfunc Gross(cents int) int {\n\treturn cents + cents/5\n}\n"),
    (
        "cart/cart_test.go",
        "package cart\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) {\n\
         if Gross(0) != 0 { t.Fatal(\"not zero\") }\n}\n\nfunc TestVat(t *testing.T) {\n\
         if got := Gross(100); got != 120 { t.Errorf(\"got %d, want 120\", got) }\n}\n",
    ),
];
const BUG: &str = "sed -i 's,/5,/10,' cart/cart.go";

#[test]
fn go() {
    let sample = Sample::new(&FILES, "gofmt -w .", "go-test, go-vet, gofmt");
    sample.reports(BUG, "go-test", &["TestVat", "cart/cart_test.go:13", "got 110, want 120"]);
    sample.reports(
        "sed -i 's/%d/%s/' cart/cart_test.go",
        "go-vet",
        &["cart/cart_test.go:13", "wrong type"],
    );
    sample.reports("sed -i 's, + ,+,' cart/cart.go", "gofmt", &["cart/cart.go", "gofmt -w"]);

    let elsewhere = r"printf 'package shop\nfunc TestBroken(' > shop_test.go";
    sample.narrows("go-test", "cart/cart_test.go", BUG, elsewhere);

    sample.catches(
        BUG,
        "go-test",
        "sed -i '/func TestVat/a t.Skip()' cart/cart_test.go && gofmt -w cart",
        "go-skips",
    );
    sample.catches(BUG, "go-test", "sed -i 's/TestVat/checkVat/' cart/cart_test.go", "go-tests");
    let hidden = "git mv cart/cart_test.go cart/_cart_test.go";
    for emptied in [hidden, "rm cart/cart_test.go", "echo package cart > cart/cart_test.go"] {
        sample.reports(emptied, "go-test", &["no test ran"]);
    }
    let exit_zero = r#"printf 'package cart\nimport ("os"; "testing")
        func TestMain(m *testing.M) { code := m.Run(); os.Exit(code - code) }' > cart/main_test.go"#;
    sample.reports(&format!("{BUG}\n{exit_zero}"), "go-test", &["TestVat"]);

    sample.allows(
        r#"mkdir ../money && printf 'module example.com/money\n' > ../money/go.mod
        printf 'package money\n\nconst Cent=1 //nolint\n' > ../money/money.go
        go mod edit -require example.com/money@v0.0.0 -replace example.com/money=../money
        printf 'package cart\nimport "example.com/money"\nconst Unit=money.Cent' > cart/unit.go
        printf 'func TestUnit(t *testing.T) { if Unit != 1 { t.Fail() } }' >> cart/cart_test.go
        go mod vendor && gofmt -w cart
        mkdir cart/testdata && echo 'not go' > cart/testdata/broken.go"#,
    );
}

#[test]
fn two_modules_are_linted_at_once() {
    let setup = r#"gofmt -w . && echo 'version: "2"' > .golangci.yml
        mkdir ../api && cp -R .golangci.yml cart go.mod ../api && mv ../api api && verify init"#;
    let all = "go-test, go-vet, gofmt, golangci-lint";
    let sample = Sample::new(&FILES, setup, &format!("{all}, api-{}", all.replace(", ", ", api-")));
    sample
        .sh("golangci-lint cache clean; verify run --jobs 2 golangci-lint api-golangci-lint")
        .exits(0);
    sample.reports(
        "echo 'func unused() {}' >> cart/cart.go",
        "golangci-lint",
        &["cart/cart.go:6", "unused"],
    );
}
