cart:
    path: /cart/{cents}
    controller: App\Controller\CartController::show
