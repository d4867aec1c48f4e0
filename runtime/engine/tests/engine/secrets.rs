//! Made-up secrets, put together at run time so that no scanner takes them for real.

/// A secret, with what stands around it on its line.
#[derive(Clone, Debug)]
pub struct Secret {
    pub id: &'static str,
    before: &'static str,
    pub value: String,
    after: &'static str,
}

impl Secret {
    pub fn line(&self) -> String {
        [self.before, &self.value, self.after].concat()
    }

    pub fn masked(&self) -> String {
        format!("{}[REDACTED:{}]{}", self.before, self.id, self.after)
    }
}

/// Letters and digits that look random.
pub fn filler(len: usize) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('0'..='9').chain('A'..='Z').collect();
    (0..len).map(|at| alphabet[(at * 23 + len) % alphabet.len()]).collect()
}

/// The lines of a private key in PEM form.
pub fn private_key() -> Vec<String> {
    let fence = |word| format!("-----{word} RSA {} KEY-----", "PRIVATE");
    vec![fence("BEGIN"), filler(64), filler(65), filler(66), filler(10) + "==", fence("END")]
}

/// One of each form that fits on a line.
pub fn secrets() -> Vec<Secret> {
    let secret = |id, before, value, after| Secret { id, before, value, after };
    let key = |prefix: &str, len| prefix.to_owned() + &filler(len);
    vec![
        secret("github-token", "token ", key("ghp_", 36), ""),
        secret("github-token", "GH=", key("github_pat_", 82), " set"),
        secret("aws-access-key", "id: ", key("AKIA", 16).to_uppercase(), ""),
        secret("aws-access-key", "?a=b%20", key("ASIA", 16).to_uppercase(), "&c"),
        secret("aws-secret-key", "AWS_SECRET_ACCESS_KEY=", filler(40), ""),
        secret("aws-secret-key", "\"SecretAccessKey\": \"", filler(40), "\","),
        secret("anthropic-key", "x-api-key: ", key("sk-ant-api03-", 90), ""),
        secret("openai-key", "key='", key("sk-proj-", 60), "'"),
        secret("openai-key", "first\\n", key("sk-", 48), ""),
        secret("bearer-token", "Authorization: Bearer ", filler(30), ""),
        secret("url-password", "postgres://app:", filler(12), "@db.example.com:5432/app"),
        secret("url-password", "redis://:", filler(12), "@cache.example.com"),
        secret("url-password", "https://app:", key("p@ss@", 8), "@example.com/a@b"),
        secret("url-password", "https://app:", key("@", 8), "@example.com"),
        secret("url-password", "smtp://me@example.com:", filler(12), "@example.com"),
        secret("url-password", "redis://one:6379,redis://app:", filler(12), "@two"),
        secret("private-key", "{\"private_key\": \"", private_key().join("\\n"), "\\n\"}"),
        secret("private-key", "KEY=", private_key().join(" "), ""),
    ]
}
