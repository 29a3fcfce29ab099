//! Bundler resolves against Debian's gems.

use crate::sample::Sample;

const CART: (&str, &str) = ("lib/cart.rb", "def gross(cents)\n  cents + (cents / 5)\nend\n");
const BUG: &str = "sed -i 's,/ 5,/ 10,' lib/cart.rb";
const INSTALL: &str = "bundle install --local --quiet";

#[test]
fn rspec_and_rubocop() {
    let files = [
        CART,
        ("Gemfile", "gem 'rspec'\ngem 'rubocop'\n"),
        (
            ".rubocop.yml",
            "AllCops: { DisabledByDefault: true }\nLint/UselessAssignment: { Enabled: true }\n",
        ),
        (
            "spec/cart_spec.rb",
            "require 'cart'\nRSpec.describe 'cart' do\n  it 'adds vat' do\n    expect(gross(100)).to eq(120)\n  end\nend\n",
        ),
    ];
    let sample = Sample::new(&files, INSTALL, "rspec, rubocop");
    sample.reports(BUG, "rspec", &["adds vat", "spec/cart_spec.rb:", "110"]);
    sample.reports("echo 'unused = 1' >> lib/cart.rb", "rubocop", &["lib/cart.rb:4", "Useless"]);
    sample.reports("echo '--tag none' > .rspec", "rspec", &["no test ran"]);
    let leaves = "sed -i '1a exit 0' lib/cart.rb";
    sample.reports(leaves, "rspec", &["lib/cart.rb:2", "exit ended RSpec"]);
    sample.narrows("rspec", "spec/cart_spec.rb", BUG, "echo broken > spec/other_spec.rb");
}

#[test]
fn minitest_with_and_without_rake() {
    let files = [
        CART,
        ("Gemfile", "gem 'minitest'\ngem 'rake'\n"),
        (
            "test/cart_test.rb",
            "require 'minitest/autorun'\nrequire 'cart'\nclass CartTest < Minitest::Test\n  def test_vat\n    assert_equal 120, gross(100)\n  end\nend\n",
        ),
    ];
    let rake = r#"echo "require 'rake/testtask'; Rake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }" > Rakefile"#;
    for setup in [rake, ""] {
        let sample = Sample::new(&files, &format!("{setup}\n{INSTALL}"), "minitest");
        sample.reports(BUG, "minitest", &["test_vat", "test/cart_test.rb:5", "110"]);
        sample.narrows("minitest", "test/cart_test.rb", BUG, "echo broken > test/other_test.rb");
    }
}
