//! The HTTP routes: the page's embedded files, and one route for each kind of session request.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use bob_session::Request;
use bob_session::protocol::{ApiFailure, ApiRequest, ClipRequest, ErrorInfo, ExportRequest};

use super::driver::SessionDriver;
use super::{guard, socket};

/// The report has inline styles and no scripts, and the page shows it in a frame.
const REPORT_SECURITY_POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'";

#[derive(rust_embed::Embed)]
#[folder = "web"]
#[exclude = "*.d.ts"]
struct WebFiles;

type DriverState = State<Arc<SessionDriver>>;

/// Builds the router of a server that listens on `port`.
pub fn build_router(driver: Arc<SessionDriver>, port: u16) -> Router {
    Router::new()
        .route("/", get(|| get_file(Path("index.html".to_owned()))))
        .route("/{*path}", get(get_file))
        .route("/api/request", post(handle_api_request))
        .route("/api/export", post(export_passage))
        .route("/api/clip", post(render_clip))
        .route("/api/tunes/{file_name}", post(import_tunes))
        .route("/api/players/{file_name}", post(import_player))
        .route("/api/report/{transposition}/{take_name}", get(render_report))
        .route("/api/key/{pitch}", get(render_key_sample))
        .route("/api/jam", get(socket::upgrade_socket))
        .with_state(driver)
        .layer(DefaultBodyLimit::max(bob_formats::MAX_FILE_BYTES))
        .layer(middleware::from_fn_with_state(port, guard::require_same_origin))
}

/// Serves the embedded file at `path`, if its type is one that a browser loads.
async fn get_file(Path(path): Path<String>) -> Result<Response, StatusCode> {
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return Err(StatusCode::NOT_FOUND),
    };
    let file = WebFiles::get(&path).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, content_type)], file.data).into_response())
}

async fn handle_api_request(driver: DriverState, Json(request): Json<ApiRequest>) -> Response {
    forward_request(driver, Request::Api(request)).await
}

async fn export_passage(driver: DriverState, Json(request): Json<ExportRequest>) -> Response {
    forward_request(driver, Request::Export(request)).await
}

async fn render_clip(driver: DriverState, Json(request): Json<ClipRequest>) -> Response {
    forward_request(driver, Request::RenderClip(request)).await
}

async fn import_tunes(driver: DriverState, Path(file_name): Path<String>, body: Bytes) -> Response {
    forward_request(driver, Request::ImportTunes { file_name, bytes: body.into() }).await
}

async fn import_player(
    driver: DriverState,
    Path(file_name): Path<String>,
    body: Bytes,
) -> Response {
    forward_request(driver, Request::ImportPlayer { file_name, bytes: body.into() }).await
}

async fn render_report(
    driver: DriverState,
    Path((transposition, take_name)): Path<(String, String)>,
) -> Response {
    match transposition.parse() {
        Ok(transposition) => {
            forward_request(driver, Request::RenderReport { transposition, take_name }).await
        }
        Err(error) => (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    }
}

async fn render_key_sample(driver: DriverState, Path(pitch): Path<u8>) -> Response {
    forward_request(driver, Request::RenderKeySample { pitch }).await
}

/// Passes `request` to the session, and converts the result to HTTP.
///
/// A failure has status 200, because most are routine, such as a partly typed chart, and a browser
/// logs every error status.
async fn forward_request(State(driver): DriverState, request: Request) -> Response {
    match driver.send_request(request).await {
        Ok(bob_session::Response::Api(response)) => Json(response).into_response(),
        Ok(bob_session::Response::File(bytes)) => bytes.into_response(),
        Ok(bob_session::Response::Html(html)) => {
            ([(header::CONTENT_SECURITY_POLICY, REPORT_SECURITY_POLICY)], Html(html))
                .into_response()
        }
        Err(error) => Json(ApiFailure { error: ErrorInfo::from(&error) }).into_response(),
    }
}
