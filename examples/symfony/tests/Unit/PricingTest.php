<?php

namespace App\Tests\Unit;

use App\Service\Pricing;
use PHPUnit\Framework\TestCase;

final class PricingTest extends TestCase
{
    public function testErrorOnNegativeAmount(): void
    {
        $this->expectException(\DomainException::class);
        (new Pricing(20))->gross(-1);
    }

    public function testAddsVat(): void
    {
        self::assertSame(120, (new Pricing(20))->gross(100));
    }
}
