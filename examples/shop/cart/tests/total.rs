use cart::Cart;

#[test]
fn an_empty_cart_costs_nothing() {
    assert_eq!(Cart::default().total(), 0);
}

#[test]
fn a_small_order_pays_for_shipping() {
    let mut cart = Cart::default();
    cart.add("Tea", 450, 2);
    assert_eq!(cart.total(), 1390);
}

#[test]
fn shipping_is_free_from_fifty() {
    let mut cart = Cart::default();
    cart.add("Teapot", 2500, 2);
    assert_eq!(cart.total(), 5000);
}
