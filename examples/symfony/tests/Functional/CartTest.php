<?php

namespace App\Tests\Functional;

use Symfony\Bundle\FrameworkBundle\Test\WebTestCase;

final class CartTest extends WebTestCase
{
    public function testShowsTotal(): void
    {
        static::createClient()->request('GET', '/cart/100');
        self::assertResponseIsSuccessful();
        self::assertSelectorTextContains('.total', '120');
    }
}
