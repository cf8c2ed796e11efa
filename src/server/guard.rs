//! Rejects requests from other sites, which can reach the loopback interface by cross-origin
//! requests or by DNS rebinding.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// Middleware that requires the `Host` header and every `Origin` header to name this server's
/// `port`, and adds the security headers that a response does not already have.
pub async fn require_same_origin(
    State(port): State<u16>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let is_host_valid =
        headers.get(header::HOST).is_some_and(|host| is_own_address(host, "", port));
    let is_origin_valid = headers
        .get_all(header::ORIGIN)
        .iter()
        .all(|origin| is_own_address(origin, "http://", port));
    if !is_host_valid || !is_origin_valid {
        let message = format!("forbidden: expected a Host and an Origin of 127.0.0.1:{port}\n");
        return (StatusCode::FORBIDDEN, message).into_response();
    }
    let mut response = next.run(request).await;
    let default_headers = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in default_headers {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Returns whether `value` is `scheme` followed by a loopback host name and `port`.
fn is_own_address(value: &HeaderValue, scheme: &str, port: u16) -> bool {
    let Some(authority) = value.to_str().ok().and_then(|text| text.strip_prefix(scheme)) else {
        return false;
    };
    let (host, actual_port) = authority.split_once(':').unwrap_or((authority, "80"));
    matches!(host, "127.0.0.1" | "localhost") && actual_port == port.to_string()
}
