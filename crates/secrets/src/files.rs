//! File names that usually hold credentials.

const NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".vault-token",
    "credentials",
    "id_dsa",
    "id_ecdsa",
    "id_ecdsa_sk",
    "id_ed25519",
    "id_ed25519_sk",
    "id_rsa",
    "kubeconfig",
    "terraform.tfstate.backup",
];
const EXTENSIONS: &[&str] =
    &["env", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate"];
/// These are secret as data, and not as source code.
const STEMS: &[&str] =
    &["client_secret", "credentials", "secret", "secrets", "service-account", "service_account"];
const DATA: &[&str] =
    &["conf", "ini", "json", "properties", "tfvars", "toml", "txt", "xml", "yaml", "yml"];
const TEMPLATES: &[&str] = &["defaults", "dist", "example", "sample", "template", "tmpl"];

/// Whether a file at this path likely holds credentials, by its name alone. Templates such as `.env.example` do not.
pub fn is_secret_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase().replace('\\', "/");
    let name = path.rsplit('/').next().unwrap_or(&path);
    if name.split(['.', '-', '_']).any(|word| TEMPLATES.contains(&word)) {
        return false;
    }
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or(name);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    NAMES.contains(&name)
        || name.starts_with(".env.")
        || EXTENSIONS.contains(&extension)
        || (STEMS.contains(&stem) && DATA.contains(&extension))
        || [".docker/config.json", ".kube/config"].iter().any(|known| path.ends_with(known))
}
