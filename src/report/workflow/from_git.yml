      - uses: actions/cache/restore@v6
        id: cache
        with:
          path: ${{ runner.temp }}/verify
          key: verify-%%pin%%-${{ runner.os }}-${{ runner.arch }}
      - name: Install verify
        working-directory: ${{ runner.temp }}
        env:
          URL: %%url%%
          REVISION: %%revision%%
        run: |
          if [ ! -e verify/bin/verify ]; then
            cargo install --locked --root verify --git "$URL" --rev "$REVISION" verify-first
          fi
          echo "$PWD/verify/bin" >> "$GITHUB_PATH"
      # Saved now, before the pull request's own code can change it.
      - uses: actions/cache/save@v6
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: ${{ runner.temp }}/verify
          key: ${{ steps.cache.outputs.cache-primary-key }}
