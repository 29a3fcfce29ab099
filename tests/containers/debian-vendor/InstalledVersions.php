<?php

namespace Composer;

// Symfony 6 and later do not boot without this class.
class InstalledVersions
{
    public static function isInstalled(string $package, bool $includeDev = true): bool
    {
        return false;
    }
}
