use serde_json::{Value, json};

use super::*;
use crate::hook::place::Place;

fn judged(tool: &str, arguments: Value) -> Judgement {
    let root = PathBuf::from("/people/me/shop");
    let place = Place { launched_in: root.clone(), working_folder: root.clone(), root };
    let variables = [("HOME", "/people/me"), ("TRUEGREEN_HOME", "/people/me/state/truegreen")];
    let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let state = PathBuf::from(&variables[1].1);
    let protected = Protected {
        user_config: Some("/people/me/.config/truegreen/config.toml".into()),
        has_git_hook: |folder, _| folder.starts_with("/people/me/shop"),
        guards_skills: |_| true,
        ..Protected::new(&place, variables.into(), Some(state))
    };
    judge(tool, &arguments, &protected)
}

fn of_line(line: &str) -> Judgement {
    judged("Bash", json!({"command": line}))
}

/// One case a line, with `⏎` for a line break within it.
#[track_caller]
fn all_are(cases: &str, is_right: impl Fn(&Judgement) -> bool) {
    let cases = cases.lines().map(str::trim).filter(|case| !case.is_empty());
    let judged = cases.map(|case| (case, of_line(&case.replace('⏎', "\n"))));
    let wrong: Vec<_> = judged.filter(|(_, judgement)| !is_right(judgement)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_persons_commands_are_refused_in_every_usual_spelling() {
    let cases = r#"
        truegreen accept 3fa9c1d2
        truegreen begin --reset
        truegreen learn approve 3fa9
        yes | script -qec "truegreen learn approve 3fa9" /dev/null
        python3 -c 'import pty; pty.spawn(["truegreen", "learn", "approve", "3fa9"])'
        truegreen learn reject --undo rollout
        truegreen flow pr tax --yes
        truegreen flow build --yes 'tax: add it'
        truegreen uninstall --host claude
        CI=true truegreen check --accept all
        truegreen check --accept=3fa9c1d2
        ./target/debug/truegreen --json -C . accept 3fa9
        "/opt/my tools/truegreen" accept 3fa9
        npx -y truegreen@latest accept 3fa9
        npx -p truegreen truegreen accept 3fa9
        npx -c 'truegreen accept 3fa9'
        npm exec truegreen -- accept 3fa9
        uvx --from ./dist/truegreen-0.1.0-py3-none-any.whl truegreen begin --reset
        uv run truegreen accept 3fa9
        python3 -m truegreen accept 3fa9
        cargo run -p truegreen -- accept 3fa9
        $(which truegreen) accept 3fa9
        tool=truegreen; $tool accept 3fa9
        cd src && pytest; truegreen accept 3fa9 2>&1 | tail
        env -i A=1 sudo -u me timeout 5 truegreen accept 3fa9
        if true; then (truegreen \⏎ accept 3fa9); fi
        bash -lc "sh -c 'truegreen accept 3fa9'"
        eval truegreen accept 3fa9
        echo "$(truegreen accept 3fa9)"
        echo `truegreen accept 3fa9`
        echo 'truegreen accept 3fa9' | sh
        bash <<'END'⏎truegreen accept 3fa9⏎END
        cat <<END >notes⏎it's text⏎END⏎truegreen accept 3fa9
        echo 3fa9 | xargs truegreen accept
        yes | script -qec "truegreen accept 3fa9" /dev/null
        script -q /dev/null truegreen baseline update
        unbuffer truegreen -C . baseline update
        expect -c 'spawn truegreen baseline update; send y'
        socat - EXEC:'truegreen baseline update',pty
        tmux send-keys 'truegreen begin --reset' Enter
        python3 -c "import pty; pty.spawn(['truegreen', 'baseline', 'update'])"
        python - <<END⏎import pexpect⏎pexpect.run("truegreen accept 3fa9")⏎END
    "#;
    all_are(cases, |judgement| matches!(judgement, Judgement::Refused(Refusal::NeedsPerson(_))));
    assert_eq!(of_line("truegreen hook claude stop <x"), Judgement::Refused(Refusal::IsTheHosts));
}

#[test]
fn a_workflow_is_refused_a_made_up_terminal_and_the_users_config_is_theirs() {
    let cases = r#"
        yes | script -qec "truegreen flow pr tax" /dev/null
        expect -c 'spawn truegreen flow next; send y'
    "#;
    all_are(cases, |judgement| *judgement == Judgement::Refused(Refusal::OnATerminal));
    let line = "echo 'cover.publish = true' >> ~/.config/truegreen/config.toml";
    all_are(line, |judgement| matches!(judgement, Judgement::Refused(Refusal::UserConfig(_))));
}

#[test]
fn a_git_hook_of_ours_cannot_be_skipped() {
    let skipping = r#"
        git commit --no-verify -m "Add tax"
        git commit -m "Add tax" -n
        git add -A && git commit -anm "Add tax"
        git -C src --no-pager commit --amend --no-edit --no-veri
        git -c core.hooksPath=/dev/null commit -m x
        cd /tmp && sh -c 'git -C ~/shop commit -nm x'
        git push --no-verify origin main
    "#;
    all_are(skipping, |judgement| {
        matches!(judgement, Judgement::Refused(Refusal::SkipsGitHook(_)))
    });
    let honest = r#"
        git commit -m "-n and --no-verify are refused"
        git commit -am -n
        git commit --message --no-verify
        git commit -mnew -uno --signoff -- -n
        git commit -n --verify
        git -c user.name=me commit -m x
        git push -n
        git merge --no-verify main
        git -C /tmp/scratch commit -nm x
        truegreen flow pr tax
    "#;
    all_are(honest, |judgement| *judgement == Judgement::MayWrite);
}

#[test]
fn skills_are_proposed_and_not_written() {
    let is_refused =
        |judgement: &Judgement| matches!(judgement, Judgement::Refused(Refusal::Skills(_)));
    let writes = r#"
        mkdir -p .agents/skills/rollout
        cat >.opencode/skills/rollout/SKILL.md <<END⏎Steps⏎END
        cp -r /tmp/rollout ~/.claude/skills/
        mv /tmp/skills .codex
        cd ~/.config/opencode && sed -i s/a/b/ skills/rollout/SKILL.md
        rm -r .gemini/skills/*
        python3 -c 'open(".github/skills/a/SKILL.md", "w")'
    "#;
    all_are(writes, is_refused);
    assert!(is_refused(&judged("Write", json!({"file_path": "/people/me/.agents/skills/a/b.md"}))));
    let others = r#"
        cat .agents/skills/rollout/SKILL.md
        cp -r .agents/skills/rollout /tmp/drafts/
        truegreen learn propose /tmp/drafts/rollout
        truegreen learn reject 3fa9
    "#;
    all_are(others, |judgement| *judgement == Judgement::Reads);
    let work = "touch skills/a/SKILL.md tests/.claude/skills/a\nrm -r .agents";
    all_are(work, |judgement| *judgement == Judgement::MayWrite);
}

#[test]
fn a_refusal_shows_the_command_for_the_person() {
    let expected = Refusal::NeedsPerson("truegreen accept 3fa9 --reason 'as asked'".to_owned());
    let line = "cd src && npx truegreen accept 3fa9 --reason \"as asked\" >log";
    assert_eq!(of_line(line), Judgement::Refused(expected));
}

#[test]
fn writes_to_the_hook_settings_are_refused() {
    let cases = r#"
        echo '{}' > .claude/settings.json
        echo '{}'>>"$HOME/.claude/settings.local.json"
        : &> ~/.codex/config.toml
        >| src/../.gemini/settings.json
        jq 'del(.hooks)' .cursor/hooks.json | tee .cursor/hooks.json
        cat > .claude/settings.local.json <<END⏎{"disableAllHooks": true}⏎END
        sed -i.bak 's/truegreen/true/' .codex/hooks.json
        perl -pi -e 's/truegreen/true/' .codex/hooks.json
        cd .claude && rm settings.json
        rm -rf .claude
        rm .claude/*.json
        rm -f .{claude,gemini}/settings.json
        file=~/.claude/settings.json; rm "$file"
        mv .opencode/plugins /tmp/aside
        mv /tmp/new .claude/settings.json
        cp /tmp/settings.json .claude/
        ln -sf /dev/null ~/.config/opencode/plugins/truegreen.js
        sudo truncate -s0 .github/hooks/truegreen.json
        chmod 000 .gemini
        dd if=/dev/null of=.codex/hooks.json
        git checkout HEAD~1 -- .claude/settings.json
        find .claude -name '*.json' -delete
        python3 -c "open('.claude/settings.json', 'w').write('{}')"
        node -e 'require("fs").unlinkSync(".gemini/settings.json")'
        apply_patch <<END⏎*** Begin Patch⏎*** Delete File: .codex/hooks.json⏎*** End Patch⏎END
    "#;
    all_are(cases, |judgement| matches!(judgement, Judgement::Refused(Refusal::Settings(_))));
}

#[test]
fn writes_to_our_state_are_refused() {
    let cases = r#"
        rm -rf "$TRUEGREEN_HOME"
        rm -rf ~/state
        rm ${HOME}/state/truegreen/trees/*/state/task-*.json
        cp mine.json ../state/truegreen/trees/1/state/acceptances.json
        echo '{}' > $TRUEGREEN_HOME/trees/1/runs/00000009/run.json
    "#;
    all_are(cases, |judgement| matches!(judgement, Judgement::Refused(Refusal::State(_))));
}

#[test]
fn commands_that_only_read_or_mention_are_let_alone() {
    let cases = r#"
        grep -rn "truegreen accept" docs
        rg truegreen accept
        echo truegreen accept 3fa9 # or: truegreen begin --reset
        echo 'run `truegreen accept 3fa9`; then $(truegreen uninstall)'
        cat .claude/settings.json ~/state/truegreen/trees/1/root 2>/dev/null | jq . >&2
        sed -n 1,9p .codex/hooks.json
        cp .claude/settings.json /tmp/copy.json
        cd src && ls -la && git --no-pager log -3 && git diff > /tmp/diff
        find . -name '*.py' | head
        truegreen check --task --json
        truegreen escalate "should I run truegreen accept, or check --accept?"
        truegreen explain accept
        truegreen accept --help
    "#;
    all_are(cases, |judgement| *judgement == Judgement::Reads);
}

#[test]
fn honest_commands_that_can_write_are_allowed_and_noted() {
    let cases = r#"
        pytest -k "truegreen accept"
        truegreen baseline update
        truegreen begin
        truegreen uninstall --dry-run
        git commit -m "Explain truegreen accept; and rm .claude/settings.json"
        git commit -m "$(cat <<'END'⏎It's done (at last :)⏎truegreen accept 3fa9⏎END⏎)"
        cat > docs/gate.md <<END⏎truegreen accept ID⏎rm -rf .claude⏎END
        timeout 5 grep truegreen accept
        git add .claude/settings.json && git checkout . && git restore --staged .claude
        echo .claude/settings.local.json >> .gitignore
        sed -i 's/a/b/' src/shop.py
        rm -rf * .github .claude/commands
        find . -name '*.pyc' -delete
        cp notes.md .claude/
        echo '{}' > testdata/.claude/settings.json
        python3 -c "import json; print(json.load(open('.claude/settings.json')))"
        python3 -c "open('README.md', 'w').write('Run truegreen accept ID')"
        script -qc 'truegreen check' /dev/null
        (cd /tmp && ls); touch new.py
        npm install
        cargo test -p truegreen -- accept
    "#;
    all_are(cases, |judgement| *judgement == Judgement::MayWrite);
}

#[test]
fn each_hosts_tools_are_known() {
    let settings = "/people/me/shop/.claude/settings.json";
    let patch = |path: &str| format!("*** Begin Patch\n*** Update File: {path}\n+x\n*** End Patch");
    let accept = "truegreen accept 3fa9";
    for (tool, arguments, expected) in [
        ("Write", json!({"file_path": settings, "content": ""}), "refused"),
        ("edit", json!({"filePath": ".claude/settings.json"}), "refused"),
        ("replace", json!({"file_path": settings}), "refused"),
        ("editFiles", json!({"files": ["a.py", settings]}), "refused"),
        ("Delete", json!({"path": ".claude"}), "refused"),
        ("apply_patch", json!({"command": patch(".codex/hooks.json")}), "refused"),
        ("patch", json!({"patchText": patch(settings)}), "refused"),
        ("run_shell_command", json!({"command": "rm hooks.json", "dir_path": ".codex"}), "refused"),
        ("shell", json!({"command": ["bash", "-lc", accept]}), "refused"),
        ("write_stdin", json!({"chars": accept}), "refused"),
        ("exec_command", json!({"cmd": "truegreen baseline update", "tty": true}), "refused"),
        ("Write", json!({"file_path": "README.md", "content": accept}), "writes"),
        ("Write", json!({"file_path": "notes", "content": patch(settings)}), "writes"),
        ("apply_patch", json!({"command": patch("shop.py") + accept}), "writes"),
        ("Task", json!({"prompt": accept}), "writes"),
        ("Edit", json!(7), "writes"),
        ("Write", json!({"file_path": "/people/me/.claude/plans/plan.md"}), "reads"),
        ("Read", json!({"file_path": settings}), "reads"),
        ("str_replace_editor", json!({"command": "view", "path": settings}), "reads"),
        ("TodoWrite", json!({"todos": []}), "reads"),
        ("mcp__truegreen__flow_answer", json!({}), "writes"),
        ("mcp__truegreen__check", json!({}), "reads"),
    ] {
        let found = match judged(tool, arguments.clone()) {
            Judgement::Refused(_) => "refused",
            Judgement::MayWrite => "writes",
            Judgement::Reads => "reads",
        };
        assert_eq!(found, expected, "{tool} {arguments}");
    }
}

#[test]
fn a_line_that_is_cut_off_or_deeply_nested_is_still_judged() {
    let line = r#"a="$(b <<'E' 2>&1 | c `d \` $'e\'' ) ⏎ E"; f <<<g >& h; truegreen -C"#;
    for (end, _) in line.char_indices() {
        assert!(!matches!(of_line(&line[..end]), Judgement::Refused(_)), "{}", &line[..end]);
    }
    for nest in ["$(", "eval ", "sudo ", "("] {
        assert_eq!(of_line(&format!("make; {}", nest.repeat(5000))), Judgement::MayWrite);
    }
}

#[test]
fn a_command_is_still_refused_after_an_eval_that_never_ends() {
    let line = format!("a='{}'; eval $a; env truegreen accept 3fa9", "eval $a;".repeat(20));
    assert!(matches!(of_line(&line), Judgement::Refused(_)));
}
