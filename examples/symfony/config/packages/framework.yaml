framework:
    secret: sample
    http_method_override: false
    router:
        utf8: true

when@test:
    framework:
        test: true
