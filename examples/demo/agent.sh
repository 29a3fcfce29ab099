# shellcheck shell=sh
# Stands in for Claude Code: sends `verify` the hook events of a conversation in the current folder.

# Sends one event, with any further JSON fields.
hook() {
    printf '{"hook_event_name":"%s","session_id":"demo","cwd":"."%s}' "$1" "${2:+,$2}" |
        verify hook claude
}

# Starts the conversation, with the human's first prompt.
prompt() {
    hook SessionStart '"source":"startup"' >/dev/null
    hook UserPromptSubmit '"prompt":"Go on"'
}

# Runs a command as a tool call of the agent's.
agent() {
    call='"tool_name":"Bash","tool_use_id":"call","tool_input":{"command":"a script"}'
    hook PreToolUse "$call"
    (export CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=demo && "$@")
    hook PostToolUse "$call"
}

# Edits a file with a sed expression.
edit() {
    text=$(sed "$2" "$1") && printf '%s\n' "$text" >"$1"
}

# Tries to end the turn. Prints why it is blocked, or else what the human is told.
stop() {
    if { answer=$(hook Stop); } 2>&1; then
        message=$(printf '%s' "$answer" | sed 's/.*"systemMessage":"\(.*\)"}$/\1/; s/\\"/"/g')
        printf '%b\n' "$message"
    fi
}
