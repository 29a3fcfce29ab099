services:
    _defaults:
        autowire: true
        autoconfigure: true

    App\:
        resource: '../src/'
        exclude: ['../src/Entity/', '../src/Kernel.php']

    App\Service\Pricing:
        arguments:
            $vatPercent: 20
