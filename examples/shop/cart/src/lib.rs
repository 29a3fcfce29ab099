//! A shopping cart. Prices are in cents.

const SHIPPING: u32 = 490;
const FREE_SHIPPING_FROM: u32 = 5000;

#[derive(Default)]
pub struct Cart {
    lines: Vec<(String, u32)>,
}

impl Cart {
    pub fn add(&mut self, name: &str, price: u32, quantity: u32) {
        self.lines.push((format!("{quantity} x {name}"), price * quantity));
    }

    pub fn total(&self) -> u32 {
        self.goods() + self.shipping()
    }

    pub fn receipt(&self) -> String {
        let goods = self.lines.iter().map(|(label, cents)| (label.as_str(), *cents));
        goods
            .chain([("Shipping", self.shipping()), ("Total", self.total())])
            .map(|(label, cents)| format!("{label:<16}{:>4}.{:02}\n", cents / 100, cents % 100))
            .collect()
    }

    fn goods(&self) -> u32 {
        self.lines.iter().map(|(_, cents)| cents).sum()
    }

    fn shipping(&self) -> u32 {
        if self.lines.is_empty() || self.goods() >= FREE_SHIPPING_FROM { 0 } else { SHIPPING }
    }
}
