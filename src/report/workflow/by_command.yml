      - name: Install verify
        working-directory: ${{ runner.temp }}
        run: %%command%%
