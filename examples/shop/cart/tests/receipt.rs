use cart::Cart;

#[test]
fn the_receipt_keeps_its_layout() {
    let mut cart = Cart::default();
    cart.add("Tea", 450, 2);
    cart.add("Teapot", 2500, 1);
    let golden = include_str!("../receipt.golden");
    assert_eq!(cart.receipt().lines().collect::<Vec<_>>(), golden.lines().collect::<Vec<_>>());
}
