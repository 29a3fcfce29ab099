#!/bin/sh
# Started in a subfolder, Claude Code loads none of a project's hooks. This stands in for them.
# usage: relay.sh EVENT [FLAG...]

is_wired() {
    grep -qs 'verify hook claude' "$1/.claude/settings.json"
}

# Prints the root of the project that the client started in, if that is wired and its hooks are not loaded.
unheld_root() {
    cd "$CLAUDE_PROJECT_DIR" || return
    is_wired . && return
    until [ -f verify.toml ] || [ "$PWD" = / ]; do cd .. || return; done
    [ -f verify.toml ] && is_wired . && pwd
}

event=$1
# Other clients load plugins too, without these. A shell's own error would exit 2, and so block.
[ -n "$CLAUDE_PLUGIN_DATA" ] && [ -n "$CLAUDE_CODE_SESSION_ID" ] || exit 0
# Once held, a conversation stays held, even if the agent deletes the policy or the wiring.
record=$CLAUDE_PLUGIN_DATA/$CLAUDE_CODE_SESSION_ID
if [ -f "$record" ]; then
    read -r root <"$record"
else
    root=$(unheld_root)
    [ -n "$root" ] || exit 0
    mkdir -p "$CLAUDE_PLUGIN_DATA" && printf '%s\n' "$root" >"$record"
fi
[ "$event" = SessionEnd ] && rm -f "$record"

cd "$root" || exit 0
status=127
for program in "$(command -v verify)" node_modules/verify-first-*/bin/verify \
    node_modules/.pnpm/verify-first-*/node_modules/verify-first-*/bin/verify .venv/bin/verify \
    node_modules/.bin/verify; do
    if [ -x "$program" ]; then
        "$program" hook claude --event "$@"
        status=$?
        break
    fi
done

case $status:$event in
0:* | 2:PreToolUse | 2:ConfigChange | 2:SubagentStop | 2:Stop) exit "$status" ;;
*ToolUse*) mkdir -p .verify/marks && echo '*' >.verify/.gitignore && echo >.verify/marks/unseen ;;
*:SessionStart | *:Stop)
    why="died with status $status"
    [ "$status" = 127 ] && why='is not installed or not on PATH'
    printf '{"systemMessage":"NOT VERIFIED: verify %s, so nothing checks this work."}' "$why"
    ;;
esac
exit 0
