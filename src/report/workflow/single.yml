  verify:
    name: %%name%%
    runs-on: ubuntu-latest
    steps:
%%setup%%
%%policy%%
%%checks%%
