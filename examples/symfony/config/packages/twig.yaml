twig:
    strict_variables: true
