//! The upstreams that have a server in each region: Amazon Bedrock and Vertex AI.

use squeeze_settings::{Upstream, Value};

/// The name of Amazon Bedrock's upstream. A region may follow it in a base URL.
pub const BEDROCK: &str = "bedrock";
/// The name of Vertex AI's upstream.
pub const VERTEX: &str = "vertex";

/// How the paths start that list Bedrock's models, which its runtime does not serve.
const CATALOGUES: [&str; 2] = ["/inference-profiles", "/foundation-models"];
const BEDROCK_SERVERS: [&str; 4] =
    ["bedrock", "bedrock-fips", "bedrock-runtime", "bedrock-runtime-fips"];

/// Whether `name` has the form of `us-east-1`. Other words lead to hosts that anybody may own.
pub fn is_aws_region(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    name.rsplit_once('-').is_some_and(|(place, number)| {
        let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
        is_number && place.contains('-') && place.split('-').all(is_word)
    })
}

/// Splits `/REGION/REST` into the region and `/REST`.
pub(super) fn take_aws_region(path: &str) -> (Option<&str>, &str) {
    match path.split('/').nth(1).filter(|first| is_aws_region(first)) {
        Some(region) => (Some(region), &path[1 + region.len()..]),
        None => (None, path),
    }
}

/// Whether the user has declared the upstream of this name to be Bedrock, or a gateway to it.
pub(super) fn is_bedrock_name(name: &str) -> bool {
    name.split('-').next() == Some(BEDROCK)
}

/// Whether `upstream` is one of Bedrock's own servers, public or in a private network.
pub(super) fn is_bedrock_server(upstream: &Upstream) -> bool {
    let labels: Vec<_> = upstream.url().host_str().unwrap_or_default().split('.').collect();
    match labels[..] {
        [server, region, "amazonaws", "com"] | [_, server, region, "vpce", "amazonaws", "com"] => {
            BEDROCK_SERVERS.contains(&server) && is_aws_region(region)
        }
        _ => false,
    }
}

/// The server for a request to Bedrock.
pub(super) fn bedrock(region: Option<&str>, path: &str) -> Result<Upstream, String> {
    let region = region.filter(|region| is_aws_region(region)).ok_or(
        "the request names no AWS region; end the base URL in one, as in /u/bedrock/us-east-1",
    )?;
    let is_catalogue = CATALOGUES.iter().any(|start| path.starts_with(start));
    let server = if is_catalogue { "bedrock" } else { "bedrock-runtime" };
    Upstream::from_text(&format!("https://{server}.{region}.amazonaws.com"))
}

/// The server for a request to Vertex AI, whose path names its location.
pub(super) fn vertex(path: &str) -> Result<Upstream, String> {
    let location =
        path.split_once("/locations/").and_then(|(_, rest)| rest.split(['/', ':']).next());
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let server = match location.unwrap_or("global") {
        "global" => "aiplatform".to_owned(),
        continent @ ("us" | "eu") => format!("aiplatform.{continent}.rep"),
        region if !region.is_empty() && region.bytes().all(is_allowed) => {
            format!("{region}-aiplatform")
        }
        _ => return Err("the part after /locations/ is no location of Vertex AI".to_owned()),
    };
    Upstream::from_text(&format!("https://{server}.googleapis.com"))
}
