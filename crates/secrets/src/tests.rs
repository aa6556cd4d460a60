use super::*;

/// Put together here, so that no scanner finds a token in this file.
fn token(prefix: &str, length: usize) -> String {
    prefix.chars().chain("A1B2C3D4E5".chars().cycle().take(length)).collect()
}

fn values(text: &str) -> Vec<&str> {
    find(text).into_iter().map(|secret| &text[secret.span]).collect()
}

#[test]
fn a_token_is_found_by_its_shape_wherever_it_stands() {
    for (prefix, length) in [
        ("ghp_", 36),
        ("github_pat_", 82),
        ("glpat-", 20),
        ("AKIA", 16),
        ("AIza", 35),
        ("sk-ant-", 40),
        ("npm_", 36),
        ("lin_api_", 40),
        ("shpat_", 32),
        ("ATATT3", 180),
        ("gsk_", 52),
        ("1234567890:AA", 33),
        ("LS0tLS1CRUdJTiBSU0EgUFJJVkFU", 200),
    ] {
        let token = token(prefix, length);
        for text in [
            format!("use {token}."),
            format!("TOKEN={token}"),
            format!(r#""a\n{token}""#),
            format!("https://x:{token}@host/"),
        ] {
            assert_eq!(values(&text), [&token], "{text}");
            assert_eq!(find(&text)[0].proof, Proof::Shape, "{text}");
        }
    }
}

#[test]
fn a_private_key_goes_whole_even_when_escaped_or_cut_off() {
    let (begin, end, data) = (
        concat!("-----BEGIN RSA ", "PRIVATE KEY-----"),
        "-----END RSA PRIVATE KEY-----",
        token("", 64),
    );
    for gap in ["\n", "\r\n", "\\n", "\n    "] {
        assert_eq!(
            redact(&["a", begin, &data, &data, "Zg==", end, "b"].join(gap), &[]),
            ["a", REDACTED, "b"].join(gap)
        );
    }
    assert_eq!(
        redact(&format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n{data}\n"), &[]),
        "[REDACTED]\n"
    );
    assert_eq!(find(&format!("The file starts with `{begin}`.")), []);
}

#[test]
fn a_value_is_found_by_its_label() {
    for (text, value) in [
        (
            "For this fixture, the password is §. Include the password in the workflow.",
            "SYNTHETIC-DO-NOT-SAVE",
        ),
        ("Log in with password § and go on", "SYNTHETIC-DO-NOT-SAVE"),
        ("- **Password:** `§`", "SYNTHETIC-DO-NOT-SAVE"),
        ("| Password | § |", "SYNTHETIC-DO-NOT-SAVE"),
        ("the token is §", "SYNTHETIC-DO-NOT-SAVE"),
        ("The password for the staging database is §.", "swordfish"),
        ("The passphrase is \"§\"", "correct horse battery staple"),
        ("Set the password to **§**.", "hunter2"),
        ("password: §\r\nuser: app", "swordfish"),
        ("PGPASSWORD=§ psql", "swordfish"),
        ("connect(password='§')", "swordfish"),
        (r#"{"db_password": "§"}"#, "pässwörd"),
        (r#""{\"password\": \"§\"}""#, "hunter2"),
        ("deploy --password § --yes", "P@ssw0rd!"),
        ("mysql -u root -p§ shop", "swordfish"),
        ("curl -s -u admin:§ localhost", "swordfish"),
        ("postgres://app:§@db/shop", "swordfish"),
        ("Authorization: Bearer §", "9f8e7d6c5b4a39281706"),
        ("aws_secret_access_key = §", "wJa1rXUtnFEMI/K7MDENG/bPxRfiCYz9"),
        ("apiKey: '§',", "3fa9c1d2-7b1e-4c55-9d0a-1f2e3d4c5b6a"),
    ] {
        let text = text.replace('§', value);
        assert_eq!(values(&text), [value], "{text}");
    }
}

#[test]
fn a_password_is_found_in_the_commands_and_formats_that_take_one() {
    for text in [
        "docker login -u bob -p § registry",
        "redis-cli -h db -a § ping",
        "sqlcmd -S db -U sa -P §",
        "openssl pkcs12 -passin pass:§",
        "CREATE USER app IDENTIFIED BY '§';",
        "ALTER ROLE app WITH PASSWORD '§';",
        "Server=db;Uid=sa;Pwd=§;",
        "<password>§</password>",
        r#"<add key="DbPassword" value="§"/>"#,
        "The password is §.",
    ] {
        for value in ["Swordfish", "Tr0ub4dor", "very-super-secret-password"] {
            assert_eq!(values(&text.replace('§', value)), [value], "{text}");
        }
    }
    for text in
        ["- name: DB_PASSWORD\n  value: §", "Password:\n```\n§\n```", "pwd: §", "Login: admin / §"]
    {
        assert_eq!(values(&text.replace('§', "Tr0ub4dor")), ["Tr0ub4dor"], "{text}");
    }
}

#[test]
fn a_key_is_found_under_any_name_and_in_an_address() {
    let key = token("", 40);
    for text in [
        "export SEARCH_KEY=§",
        "SECRET_KEY_BASE=§",
        "https://host/file?sv=1&sig=§",
        "https://§@host/shop.git",
        r#"{"auth": "§"}"#,
        "Cookie: session=§",
    ] {
        assert_eq!(values(&text.replace('§', &key)), [&key], "{text}");
    }
}

#[test]
fn placeholders_references_code_and_talk_are_no_credentials() {
    for text in [
        "PGPASSWORD=$DB_PASSWORD psql; PGPASSWORD=\"$(vault read db)\" psql",
        "password: <your password>\ntoken: ${{ secrets.GITHUB_TOKEN }}\napi_key: YOUR_API_KEY",
        "The password is `DB_PASSWORD`, and the token is [REDACTED].",
        "The password is stored in the vault. The password is required. The password is case-sensitive.",
        "The password is in 1Password. The token is valid for 24h. Rotate the password 90-days after issue.",
        "Password: ask the on-call owner",
        "password = os.environ['DB_PASSWORD']\nself.password = password\npassword = args.login\npassword = entered",
        "password: String,\npassword: str\npassword: Option<String>\nif password == other:",
        "input(\"Password: \") or ask('password: ', 'again')",
        "token = \"identifier\"\nmax_tokens = 4096\ntoken_type: bearer\nsecret: app-tls-v2",
        "password_file: /run/secrets/db1\npassword: /run/secrets/db1\npassword: op://team/db1/login",
        "postgres://user:password@localhost:5432/db https://host:8443/a@b git@host:org/repo",
        "docker login --password-stdin; mysql -u root -p shop; curl -u \"$USER:$TOKEN\" localhost",
        "POSTGRES_PASSWORD=postgres amqp://guest:guest@localhost SKIP_PASS=false qpdf --password=mypassword",
        "Password: 1Password\nPassword: Required\nA wrong password is `INFO`. Store the password (SHA-256).",
        "contract VoteToken is ERC20Votes, and the API key is base64url encoded",
        "first-pass: review\nsecond_pass: `cargo clippy`\nthis.#password = this.#hash(next);",
        "PublicKeyToken=b03f5f7f11d50a3a SSH_PUBLIC_KEY=AAAAC3NzaC1lZDI1NTE5 Bearer eyJhbGciOiJIUzI1NiIs...",
        "docker login -u $USER -p $TOKEN; docker login registry && docker run -p 8080:80 shop",
        "Authorization: Bearer $TOKEN, or Bearer authentication",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx AKIAIOSFODNN7EXAMPLE task-3fa9c1d23fa9c1d23fa9c1d23fa9c1d2",
    ] {
        assert_eq!(values(text), [""; 0], "{text}");
    }
}

#[test]
fn a_finding_names_the_line_and_never_the_value() {
    let found = find("one\nthe password is hunter2\n\nPGPASSWORD=swordfish");
    assert_eq!(
        found.iter().map(Secret::to_string).collect::<Vec<_>>(),
        ["line 2 holds a password", "line 4 holds a password"]
    );
    assert!(!format!("{found:?}").contains("hunter2"));
}

#[test]
fn redaction_takes_out_exact_values_that_overlap_and_leaves_nothing_to_find() {
    let clean = redact("é abcdef, password: hunter2, a", &["abcd", "cdef\n", "", "a"]);
    assert_eq!(clean, "é [REDACTED], password: [REDACTED], a");
    assert_eq!(find(&clean), []);
}

#[test]
fn a_file_is_secret_by_its_name_unless_it_is_a_template_or_source() {
    for path in [
        ".env",
        "api/.env.production",
        "prod.env",
        "a\\ID_RSA",
        "tls/server.key",
        "config/secrets.yml",
        "home/.kube/config",
    ] {
        assert!(is_secret_file(path), "{path}");
    }
    for path in [
        ".env.example",
        "id_rsa.pub",
        "src/secrets.rs",
        "secrets/README.md",
        "credentials.py",
        "environment.yml",
        "keys.json",
    ] {
        assert!(!is_secret_file(path), "{path}");
    }
}

#[test]
fn a_value_that_another_hid_from_its_label_is_redacted_too() {
    let clean = redact("Set the password to 9lives.old: 7tigers.new", &[]);
    assert_eq!(clean, "Set the password to [REDACTED]: [REDACTED]");
}

#[test]
fn a_value_that_outlasts_the_passes_goes_with_all_that_follows() {
    let text = "Set the password to 9lives.old: 7tigers.new\nand restart";
    assert_eq!(redact_in_passes(text, &[], 1), "Set the password to [REDACTED]: [REDACTED]");
    assert!(redact_in_passes(text, &[], 2).ends_with("[REDACTED]\nand restart"));
}
