<?php

foreach ([
    'Symfony/Bundle/FrameworkBundle',
    'Symfony/Bundle/TwigBundle',
    'Symfony/Component/BrowserKit',
    'Symfony/Component/Console',
    'Symfony/Component/CssSelector',
    'Symfony/Component/Yaml',
    'Doctrine/ORM',
] as $package) {
    require_once "$package/autoload.php";
}

if (!class_exists(Composer\InstalledVersions::class)) {
    require __DIR__.'/InstalledVersions.php';
}

spl_autoload_register(static function (string $class): void {
    foreach (['App\\Tests\\' => 'tests', 'App\\' => 'src'] as $prefix => $folder) {
        $file = dirname(__DIR__)."/$folder/".strtr(substr($class, strlen($prefix)), '\\', '/').'.php';
        if (str_starts_with($class, $prefix) && is_file($file)) {
            require $file;

            return;
        }
    }
});
