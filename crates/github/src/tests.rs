//! Addresses. The calls are tested against the fake GitHub, in `crates/cli/tests/it/github.rs`.

use super::*;

struct Variables<'a>(&'a [(&'a str, &'a str)]);

impl Surroundings for Variables<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
    }

    fn gh_token(&self, _: &str) -> Option<String> {
        None
    }

    fn token_folder(&self) -> Option<PathBuf> {
        None
    }

    fn tell(&self, _: &str) {}

    fn wait(&self, _: Duration) -> Result<()> {
        Ok(())
    }
}

/// The API's address, and whether the environment's token may go there.
fn place(url: &str, variables: &[(&str, &str)]) -> Result<(String, bool)> {
    let remote = Remote::parse(url).unwrap();
    assert_eq!(remote.slug.to_string(), "acme/shop.js", "{url}");
    Server::of(&remote, &Variables(variables)).map(|server| (server.api, server.is_named))
}

#[test]
fn every_form_of_remote_leads_to_its_own_api() {
    let (cloud, server) = ("https://api.github.com", "https://git.example.com/api/v3");
    let cases = [
        ("https://github.com/acme/shop.js", cloud, true),
        ("https://me:p%40ss@WWW.GitHub.com:443/acme/shop.js.git/\n", cloud, true),
        ("git@github.com:acme/shop.js.git", cloud, true),
        ("ssh://git@ssh.github.com:443/acme/shop.js.git", cloud, true),
        ("git@github.com-work:acme/shop.js", cloud, true),
        ("work:acme/shop.js", cloud, true),
        ("ssh://git@git.example.com:2222/acme/shop.js", server, false),
        ("https://git.example.com:8443/acme/shop.js", "https://git.example.com:8443/api/v3", false),
        ("https://acme.ghe.com/acme/shop.js", "https://api.acme.ghe.com", false),
        ("https://github.com@git.example.com/acme/shop.js", server, false),
        ("git@github.com.example:acme/shop.js", "https://github.com.example/api/v3", false),
    ];
    for (url, api, is_named) in cases {
        assert_eq!(place(url, &[]).unwrap(), (api.to_owned(), is_named), "{url}");
    }
}

#[test]
fn the_environments_token_follows_the_host_that_the_user_named() {
    let host = [("GH_HOST", "git.example.com")];
    assert!(place("git@git.example.com:acme/shop.js", &host).unwrap().1);
    assert!(!place("git@github.com:acme/shop.js", &host).unwrap().1);
    let api = [("GITHUB_API_URL", "https://api.acme.ghe.com/")];
    assert_eq!(
        place("/srv/acme/shop.js.git", &api).unwrap(),
        ("https://api.acme.ghe.com".into(), true)
    );
    assert_eq!(Server::named(&Variables(&api)).unwrap().web(), "https://acme.ghe.com");
    assert!(place("/srv/acme/shop.js.git", &[]).is_err());
}

#[test]
fn plain_http_is_only_for_loopback_and_no_password_is_repeated() {
    let with_api = |api| place("work:acme/shop.js", &[("GITHUB_API_URL", api)]);
    for api in ["http://127.0.0.1:8", "http://localhost/api", "http://[::1]:8"] {
        assert_eq!(with_api(api).unwrap().0, api);
    }
    for api in
        ["http://git.example.com", "http://127.0.0.1.example", "https://me:secret@a.example", "a"]
    {
        assert!(!with_api(api).unwrap_err().to_string().contains("secret"));
    }
    assert!(place("http://git.example.com/acme/shop.js", &[]).is_err());
}

#[test]
fn a_name_that_could_lead_elsewhere_is_refused() {
    for name in ["shop", "acme/..", "acme/shop/pulls", "acme/shop?a", "acme/", "a b/c"] {
        assert!(name.parse::<Slug>().is_err(), "{name}");
    }
    assert_eq!(Remote::parse("https://git.example.com/group/sub/shop.git"), None);
}
