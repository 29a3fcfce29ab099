      - name: Install verify
        working-directory: ${{ runner.temp }}
        env:
          RELEASE: %%release%%
        run: |
          curl --fail --silent --show-error --location --retry 3 --remote-name "$RELEASE/install.sh"
          VERIFY_RELEASE_URL=$RELEASE sh install.sh "$PWD/verify/bin"
          echo "$PWD/verify/bin" >> "$GITHUB_PATH"
