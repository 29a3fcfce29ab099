import unittest

from billing.invoice import gross


class InvoiceTest(unittest.TestCase):
    def test_adds_vat(self) -> None:
        self.assertEqual(gross(100), 120)
