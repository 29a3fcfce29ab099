      # Install the project's tools and start its services here.
      - name: Run the checks and the guard
        env:
          ACCEPTED: >-
            ${{ github.event.action == 'labeled' && github.event.label.name == env.ACCEPT_LABEL
            && github.event.sender.id != github.event.pull_request.user.id }}
%%check%%        run: |
          set -- --format github
          if [ -n "$BASE" ]; then set -- "$@" --base "$BASE"; fi
          if [ "$ACCEPTED" = true ]; then set -- "$@" --accept '**'; fi
          verify run "$@"%%selection%%
