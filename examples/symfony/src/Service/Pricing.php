<?php

namespace App\Service;

final class Pricing
{
    public function __construct(private int $vatPercent)
    {
    }

    public function gross(int $cents): int
    {
        if ($cents < 0) {
            throw new \DomainException("Negative amount: $cents");
        }

        return $cents + intdiv($cents * $this->vatPercent, 100);
    }
}
