      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
