//! An HTTP server that stands where a harness expects its provider, and reports each exchange.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue, UPGRADE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::body::{self, Body};
use super::message::{Reply, Request};
use super::upstream::Upstream;
use super::{Api, apis};
use crate::base::error::{Error, Result};

pub(super) type Response = hyper::Response<UnsyncBoxBody<Bytes, reqwest::Error>>;

/// Serves on a thread of its own, so that reading one exchange never delays the next.
pub struct Endpoint {
    /// The origin, with no path.
    pub url: String,
    exchanges: Receiver<Exchange>,
    gate: Arc<Gate>,
    stop: oneshot::Sender<()>,
    server: JoinHandle<()>,
}

/// What every exchange passes: it is let in, counted, and reported.
struct Gate {
    to: Sender<Exchange>,
    is_shut: AtomicBool,
    /// The exchanges that have begun and are not yet reported.
    under_way: AtomicUsize,
}

/// One request and its reply. Headers and the query are not kept, since keys travel in them.
#[derive(Default)]
pub struct Exchange {
    pub method: Method,
    pub path: String,
    /// Why the request was refused, or why the upstream failed it.
    pub fault: Option<String>,
    /// The upstream had no more to send, as opposed to the harness having stopped reading.
    pub is_drained: bool,
    pub(super) request: Body,
    /// The upstream's, as far as it came.
    pub(super) reply: Body,
}

impl Exchange {
    pub fn api(&self) -> Option<Api> {
        Api::at(&self.path).filter(|_| self.method == Method::POST)
    }

    /// The call to a model that this was, with its body. `None` for any other request.
    pub fn request(&self) -> Option<Result<(Request, Value), String>> {
        let api = self.api()?;
        Some(self.request.unpacked().and_then(|bytes| {
            let body = serde_json::from_slice(&bytes).ok().filter(Value::is_object);
            let body = body.ok_or("the body is not a JSON object")?;
            Ok((api.read_request(&self.path, &body), body))
        }))
    }

    pub fn reply(&self) -> Reply {
        let body = self.api().zip(self.reply.unpacked().ok());
        body.map(|(api, body)| api.read_reply(&body)).unwrap_or_default()
    }
}

/// Reports its exchange when dropped, so that one which is cut short is reported too.
pub(super) struct Recording {
    pub exchange: Exchange,
    pub streamed: Vec<u8>,
    gate: Arc<Gate>,
}

impl Recording {
    /// An error that each API's client can read.
    pub fn refuse(&mut self, status: StatusCode, fault: String) -> Response {
        let error = json!({"type": "invalid_request_error", "code": status.as_u16(),
                           "message": format!("anatomy: {fault}")});
        self.exchange.fault = Some(fault);
        respond(status, "application/json", json!({"type": "error", "error": error}).to_string())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.exchange.reply.bytes = std::mem::take(&mut self.streamed).into();
        // Without a listener, nobody wants it.
        let _ = self.gate.to.send(std::mem::take(&mut self.exchange));
        self.gate.under_way.fetch_sub(1, SeqCst);
    }
}

impl Endpoint {
    /// With an upstream it forwards every request. Without one it makes up the replies.
    pub fn start(address: SocketAddr, upstream: Option<Upstream>) -> Result<Self> {
        let failed = |cause| Error::new(format!("cannot listen on {address}: {cause}"));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(failed)?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind(address)).map_err(failed)?;
        let mut address = listener.local_addr().map_err(failed)?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let ((to, exchanges), (stop, stopped)) = (mpsc::channel(), oneshot::channel());
        let gate = Arc::new(Gate { to, is_shut: false.into(), under_way: 0.into() });
        runtime.spawn(serve(listener, Arc::new(upstream), gate.clone()));
        let server = std::thread::spawn(move || drop(runtime.block_on(stopped)));
        Ok(Self { url: format!("http://{address}"), exchanges, gate, stop, server })
    }

    pub fn next(&self, patience: Duration) -> Option<Exchange> {
        self.exchanges.recv_timeout(patience).ok()
    }

    /// From now on, new requests get no answer. Tells whether those under way have ended.
    pub fn wind_down(&self) -> bool {
        self.gate.is_shut.store(true, SeqCst);
        self.gate.under_way.load(SeqCst) == 0
    }

    /// Returns the exchanges that were not yet taken, those still under way among them.
    pub fn close(self) -> Vec<Exchange> {
        drop(self.stop);
        self.server.join().expect("the server's thread only waits");
        self.exchanges.try_iter().collect()
    }
}

async fn serve(
    listener: tokio::net::TcpListener,
    upstream: Arc<Option<Upstream>>,
    gate: Arc<Gate>,
) {
    loop {
        let Ok((stream, _)) = listener.accept().await else { continue };
        // Otherwise the kernel holds each small event back for up to 40 ms.
        let _ = stream.set_nodelay(true);
        let (upstream, gate) = (upstream.clone(), gate.clone());
        let service = service_fn(move |request| {
            let (upstream, gate) = (upstream.clone(), gate.clone());
            async move { Ok::<_, Infallible>(handle(request, (*upstream).as_ref(), gate).await) }
        });
        let mut server = http1::Builder::new();
        tokio::spawn(
            server.auto_date_header(false).serve_connection(TokioIo::new(stream), service),
        );
    }
}

async fn handle(
    request: hyper::Request<Incoming>,
    upstream: Option<&Upstream>,
    gate: Arc<Gate>,
) -> Response {
    // Counted before the check, so that `wind_down` cannot miss it.
    gate.under_way.fetch_add(1, SeqCst);
    if gate.is_shut.load(SeqCst) {
        gate.under_way.fetch_sub(1, SeqCst);
        return std::future::pending().await;
    }
    let (head, incoming) = request.into_parts();
    let (method, path) = (head.method.clone(), head.uri.path().to_owned());
    let exchange = Exchange { method, path, ..Exchange::default() };
    let mut recording = Recording { exchange, streamed: Vec::new(), gate };
    if head.headers.get(UPGRADE).is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"))
    {
        // On this status, clients fall back to plain HTTP.
        return respond(StatusCode::UPGRADE_REQUIRED, "text/plain", String::new());
    }
    let bytes = match Limited::new(incoming, body::MOST_BYTES).collect().await {
        Ok(collected) => collected.to_bytes(),
        Err(cause) if cause.is::<LengthLimitError>() => {
            return recording.refuse(StatusCode::PAYLOAD_TOO_LARGE, body::too_large());
        }
        Err(_) => return recording.refuse(StatusCode::BAD_REQUEST, "the body broke off".into()),
    };
    recording.exchange.request = Body::new(&head.headers, bytes);
    if let Some(upstream) = upstream {
        return upstream.forward(head, recording).await;
    }
    match recording.exchange.request() {
        Some(Ok((request, _))) => {
            let (content_type, body) = apis::answer(&request, head.uri.query().unwrap_or_default());
            respond(StatusCode::OK, content_type, body)
        }
        Some(Err(fault)) => recording.refuse(StatusCode::BAD_REQUEST, fault),
        None => match preliminary(head.uri.path()) {
            Some(body) => respond(StatusCode::OK, "application/json", body.to_string()),
            None => recording.refuse(StatusCode::NOT_FOUND, "no known API has this path".into()),
        },
    }
}

/// What harnesses ask before their first call. Each answer has the keys of every API.
fn preliminary(path: &str) -> Option<Value> {
    match path.trim_end_matches('/').rsplit(['/', ':']).next()? {
        "" => Some(json!({})),
        "models" => Some(json!({"object": "list", "data": [], "models": [], "has_more": false})),
        "count_tokens" | "countTokens" | "input_tokens" => {
            Some(json!({"input_tokens": 1, "totalTokens": 1}))
        }
        _ => None,
    }
}

fn respond(status: StatusCode, content_type: &'static str, body: String) -> Response {
    let mut response =
        Response::new(Full::from(body).map_err(|never| match never {}).boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
