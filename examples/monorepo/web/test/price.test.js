import assert from "node:assert/strict";
import { test } from "node:test";

import { formatPrice } from "../src/price.js";

test("shows two decimals", () => {
  assert.equal(formatPrice(120), "1.20 €");
});
