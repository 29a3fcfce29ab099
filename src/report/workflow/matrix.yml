  plan:
    runs-on: ubuntu-latest
    outputs:
      checks: ${{ steps.list.outputs.checks }}
    steps:
%%setup%%
%%install%%
      - run: verify lint-config
%%wirings%%
      - name: List the checks of the base's policy
        id: list
        run: |
          if [ -n "$BASE" ] && git cat-file -e "$BASE:./verify.toml"; then
            git checkout --quiet --detach "$BASE"
          fi
          checks=$(verify gen github --list-checks)
          echo "checks=$checks" >> "$GITHUB_OUTPUT"

  check:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        check: ${{ fromJSON(needs.plan.outputs.checks) }}
    steps:
%%setup%%
%%install%%
%%checks%%

  # The job to require. It always runs, because GitHub counts a skipped job as passed.
  verify:
    name: %%name%%
    needs: [plan, check]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - name: Pass only if every job did
        working-directory: ${{ runner.temp }}
        env:
          RESULTS: ${{ needs.plan.result }} ${{ needs.check.result }}
        run: test "$RESULTS" = "success success"
