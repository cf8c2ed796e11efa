//! The local HTTP server, which serves the page and drives a session for it.

mod driver;
mod guard;
mod routes;
mod socket;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use bob_session::{Session, SessionConfig};
use bob_storage::DataDirectory;

use self::driver::SessionDriver;
use crate::terminal::{print_line, print_note};

/// Browsers store the permission to use MIDI per port, so the port should not vary between runs.
const DEFAULT_PORT: u16 = 7312;

/// Serves the page on the loopback interface until Ctrl-C, and then waits for saving to finish.
///
/// If `port` is `None`, the server uses the default port, or any free one if that is in use.
pub fn serve_page(
    config: SessionConfig,
    directory: DataDirectory,
    port: Option<u16>,
    open_browser: bool,
) -> Result<()> {
    let listener = bind_listener(port)?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    let url = format!("http://127.0.0.1:{port}/");
    print_line(format!(
        "BoB is ready at {url}\nPlayer: {}\nTakes: {}\nPress Ctrl-C to quit.",
        config.player_path.display(),
        directory.takes_directory().display()
    ))?;
    if open_browser && open::that_detached(&url).is_err() {
        print_line("Open that address in your browser.")?;
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let driver = SessionDriver::new(Session::new(config), directory);
        let result = serve_until_interrupted(listener, port, driver.clone()).await;
        driver.shut_down().await;
        result
    })
}

fn bind_listener(port: Option<u16>) -> Result<TcpListener> {
    let bind_port = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    if let Some(port) = port {
        return bind_port(port)
            .with_context(|| format!("port {port} cannot be used; choose another with --port"));
    }
    if let Ok(listener) = bind_port(DEFAULT_PORT) {
        return Ok(listener);
    }
    print_note(format!("port {DEFAULT_PORT} is in use, perhaps by another BoB; using a free port"));
    Ok(bind_port(0)?)
}

async fn serve_until_interrupted(
    listener: TcpListener,
    port: u16,
    driver: Arc<SessionDriver>,
) -> Result<()> {
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| {
        // Nagle's algorithm would delay the audio. If it cannot be disabled, the jam still works.
        let _ = stream.set_nodelay(true);
    });
    tokio::select! {
        result = axum::serve(listener, routes::build_router(driver, port)) => result?,
        result = tokio::signal::ctrl_c() => result?,
    }
    Ok(())
}
