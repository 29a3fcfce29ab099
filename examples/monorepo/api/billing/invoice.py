from billing.rates import VAT_PERCENT


def gross(cents: int) -> int:
    return cents + cents * VAT_PERCENT // 100
