<?php

namespace App\Controller;

use App\Service\Pricing;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\Response;

final class CartController extends AbstractController
{
    public function show(int $cents, Pricing $pricing): Response
    {
        return $this->render('cart.html.twig', ['total' => $pricing->gross($cents)]);
    }
}
