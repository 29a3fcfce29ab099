      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install verify
        working-directory: ${{ runner.temp }}
        env:
          VERIFY_GIT_URL: ${{ vars.VERIFY_GIT_URL }}
        run: %%install%%
