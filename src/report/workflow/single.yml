  verify:
    name: %%name%%
    runs-on: ubuntu-latest
    steps:
%%setup%%
%%install%%
      - run: verify lint-config
%%wirings%%
%%checks%%
