//! The address that `bob jam` binds, and its checks of the `Host` and `Origin` headers.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use common::TestDirectory;

const WEBSOCKET_HEADERS: &str = "Connection: upgrade\r\nUpgrade: websocket\r\n\
    Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";

/// A `bob jam` process, which is killed when this value is dropped.
struct ServerProcess(Child);

impl Drop for ServerProcess {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Sends a GET request to `port` on the loopback interface, and returns the HTTP status code.
fn get_status(port: u16, path: &str, headers: &str) -> u16 {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let status_line = BufReader::new(stream).lines().next().unwrap().unwrap();
    status_line.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn server_binds_loopback_and_rejects_foreign_hosts_and_origins() {
    let directory = TestDirectory::new();
    let mut command = directory.build_command("jam --no-open --port 0");
    let mut server = ServerProcess(command.stdout(Stdio::piped()).spawn().unwrap());
    let banner = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (_, port_text) = banner.split_once("http://127.0.0.1:").unwrap();
    let port: u16 = port_text.trim_end_matches('/').parse().unwrap();

    assert_eq!(get_status(port, "/", &format!("Host: localhost:{port}")), 200);
    for host in [
        format!("elsewhere.test:{port}"),
        format!("localhost.elsewhere.test:{port}"),
        "localhost:1".to_owned(),
    ] {
        assert_eq!(get_status(port, "/", &format!("Host: {host}")), 403, "{host}");
    }

    let request_upgrade = |origin: &str| {
        let headers = format!("Host: 127.0.0.1:{port}\r\nOrigin: {origin}\r\n{WEBSOCKET_HEADERS}");
        get_status(port, "/api/jam", &headers)
    };
    assert_eq!(request_upgrade(&format!("http://127.0.0.1:{port}")), 101);
    for origin in ["http://elsewhere.test", "http://localhost:1", "null"] {
        assert_eq!(request_upgrade(origin), 403, "{origin}");
    }

    directory.assert_error_names(&format!("jam --no-open --port {port}"), &[&port.to_string()]);
}
