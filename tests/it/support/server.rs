//! An HTTP server on loopback, whose handler may block.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

pub struct Server {
    pub url: String,
    runtime: Option<Runtime>,
}

pub struct Request {
    pub method: String,
    /// Decoded.
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: http::HeaderMap,
    pub bytes: Vec<u8>,
    pub body: Value,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub bytes: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Reply {
    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, headers: Vec::new(), bytes: body.to_string().into() }.header("content-type", "application/json")
    }

    pub fn message(status: u16, message: &str) -> Self {
        Self::json(status, &json!({ "message": message }))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

impl Server {
    pub fn start(handle: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let handle = Arc::new(handle);
        let serve = move |request: axum::extract::Request| async move {
            let (parts, body) = request.into_parts();
            let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default().to_vec();
            let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let pairs = parts.uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
            let request = Request {
                method: parts.method.to_string(),
                path: decode(parts.uri.path()),
                query: pairs.map(|(name, value)| (decode(name), decode(value))).collect(),
                headers: parts.headers,
                body: serde_json::from_slice(&bytes).unwrap_or_default(),
                bytes,
            };
            let reply = tokio::task::spawn_blocking(move || handle(&request)).await.unwrap();
            let response = reply
                .headers
                .iter()
                .fold(http::Response::builder(), |response, (name, value)| response.header(name, value));
            response.status(reply.status).body(Body::from(reply.bytes)).unwrap()
        };
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async move { axum::serve(listener, axum::Router::new().fallback(serve)).await });
        Self { url, runtime: Some(runtime) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}
