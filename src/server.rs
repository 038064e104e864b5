//! Serves the API, the UI and MCP on one listener.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;

use actix_web::dev::Server;
use actix_web::{App, HttpServer, middleware, web};
use socket2::{Domain, Socket, Type};

use crate::http::budget::BodyBudget;
use crate::http::request::{TrustedProxies, observe};
use crate::register::Register;
use crate::{api, mcp, ui};
use domain::limits;

pub fn bind(address: &str) -> io::Result<TcpListener> {
    let address = address.to_socket_addrs()?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    #[cfg(unix)]
    socket.set_reuse_address(true)?;
    // Connections inherit this timeout, which drops a client that has stopped reading its answer.
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(limits::STALLED_READER_TIME))?;
    socket.bind(&address.into())?;
    socket.listen(2048)?;
    Ok(socket.into())
}

/// Returns an address for the listener that a browser on this machine can open.
pub fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip([127, 0, 0, 1].into());
    }
    format!("http://{address}")
}

/// Setting up the routes builds their schemas too, and leaves megabytes of them freed in this thread's heap.
fn return_freed_memory() {
    mimalloc::collect(true);
}

pub fn start(
    listener: TcpListener,
    register: Arc<Register>,
    pricing: api::PricingPage,
    proxies: TrustedProxies,
) -> io::Result<Server> {
    let (register, pricing, budget) = (web::Data::from(register), web::Data::new(pricing), BodyBudget::default());
    let tools = web::Data::new(mcp::Tools::from_openapi(&api::openapi::DOCUMENT));
    let form_answers = web::Data::new(ui::kit::once::Answers::default());
    let server = HttpServer::new(move || {
        let app = App::new()
            .app_data(register.clone())
            .app_data(pricing.clone())
            .app_data(tools.clone())
            .app_data(budget.clone())
            .app_data(form_answers.clone())
            .app_data(proxies.clone())
            .wrap(middleware::from_fn(observe))
            .configure(api::routes)
            .configure(mcp::routes)
            .configure(ui::routes)
            .default_service(web::to(api::no_such_route));
        return_freed_memory();
        app
    });
    return_freed_memory();
    // One writer sets the pace, so more workers than this would only take memory.
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(limits::WORKERS);
    let server = server.workers(workers).max_connections(limits::CONNECTIONS_PER_WORKER).tcp_nodelay(true);
    let server = server.client_request_timeout(limits::HEADER_TIME).keep_alive(limits::IDLE_CONNECTION_TIME);
    Ok(server.shutdown_timeout(limits::SHUTDOWN_TIME.as_secs()).disable_signals().listen(listener)?.run())
}
