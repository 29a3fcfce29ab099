<?php

namespace App\Command;

use Doctrine\DBAL\DriverManager;
use Doctrine\ORM\EntityManager;
use Doctrine\ORM\ORMSetup;
use Doctrine\ORM\Tools\Console\Command\ValidateSchemaCommand;
use Doctrine\ORM\Tools\Console\EntityManagerProvider\SingleManagerProvider;
use Symfony\Component\Console\Attribute\AsCommand;

// This app uses the ORM without DoctrineBundle, so it registers the command that the bundle would.
#[AsCommand(name: 'doctrine:schema:validate')]
final class ValidateSchema extends ValidateSchemaCommand
{
    public function __construct()
    {
        $root = dirname(__DIR__, 2);
        $config = ORMSetup::createAttributeMetadataConfiguration(["$root/src/Entity"], true);
        if (PHP_VERSION_ID >= 80400 && method_exists($config, 'enableNativeLazyObjects')) {
            $config->enableNativeLazyObjects(true);
        }
        $database = DriverManager::getConnection(['driver' => 'pdo_sqlite', 'path' => "$root/var/app.db"], $config);
        parent::__construct(new SingleManagerProvider(new EntityManager($database, $config)));
    }

    protected function configure(): void
    {
        parent::configure();
        $this->setName('doctrine:schema:validate');
    }
}
