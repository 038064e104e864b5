//! The `serve` command.

use crate::auth::oidc::Provider;
use crate::writer::Tuning;
use domain::types::interval::Interval;
use domain::types::names::WebUrl;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use actix_web::dev::ServerHandle;
use clap::builder::BoolishValueParser;

use super::settings::Shared;
use super::{Result, demo, say, unreadable};
use crate::api::PricingPage;
use crate::http::request::TrustedProxies;
use crate::jobs::Jobs;
use crate::register::{Register, Settings};
use crate::server;
use crate::store::Location;
use crate::writer::clock::Clock;

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on.
    #[arg(long, env = "CLAIMS_LISTEN", default_value = "127.0.0.1:8080", value_name = "HOST:PORT")]
    listen: String,
    /// Use a throwaway database with sample claims and two months of checks.
    #[arg(long, env = "CLAIMS_DEMO", value_parser = BoolishValueParser::new())]
    demo: bool,
    /// Markdown to serve as /pricing.md, if you charge for the service.
    #[arg(long, env = "CLAIMS_PRICING_FILE", value_name = "FILE")]
    pricing_file: Option<PathBuf>,
    /// Requests a second that each key may make, on each replica. Without it there is no limit.
    #[arg(long, env = "CLAIMS_RATE_LIMIT", value_name = "N")]
    rate_limit: Option<NonZeroU32>,
    /// The addresses of proxies whose X-Forwarded-For is believed, with commas between them.
    #[arg(long, env = "CLAIMS_TRUSTED_PROXY", value_name = "IP", value_delimiter = ',')]
    trusted_proxy: Vec<IpAddr>,
    /// Erase the words and the buyer of checks that are older than this, such as 90d. Without it they are kept.
    #[arg(long, env = "CLAIMS_KEEP_TEXT", value_name = "DURATION")]
    keep_text: Option<Interval>,
    /// Lets people sign in with this OpenID Connect provider, such as https://accounts.google.com.
    #[arg(long, env = "CLAIMS_OIDC_ISSUER", value_name = "URL", requires = "oidc_client_id")]
    oidc_issuer: Option<WebUrl>,
    /// What the provider knows the register as.
    #[arg(long, env = "CLAIMS_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// That client's secret, if it has one.
    #[arg(
        long,
        env = "CLAIMS_OIDC_CLIENT_SECRET",
        hide_env_values = true,
        value_name = "SECRET",
        requires = "oidc_issuer"
    )]
    oidc_client_secret: Option<String>,
    /// People sign in with the provider only.
    #[arg(long, env = "CLAIMS_NO_PASSWORDS", value_parser = BoolishValueParser::new())]
    no_passwords: bool,
    #[command(flatten)]
    tuning: Tuning,
}

pub struct Serving {
    pub register: Arc<Register>,
    pub url: String,
    /// This text is printed for whoever started the server.
    pub greeting: String,
    server: ServerHandle,
    /// This folder holds the demo's database, and is removed on drop.
    _throwaway: Option<tempfile::TempDir>,
}

impl Serving {
    /// Starts everything but the background jobs.
    pub async fn start(serve: Serve, shared: &Shared, clock: Clock) -> Result<Self> {
        let pricing =
            serve.pricing_file.map(|file| std::fs::read_to_string(&file).map_err(unreadable(&file))).transpose()?;
        let reader = shared.reader.open()?;
        let throwaway = serve.demo.then(tempfile::tempdir).transpose()?;
        let location = throwaway
            .as_ref()
            .map_or_else(|| shared.location(), |folder| Ok(Location::Sqlite(folder.path().join("demo.db"))))?;
        let sign_on = serve.oidc_issuer.zip(serve.oidc_client_id).map(|(issuer, client_id)| Provider {
            issuer,
            client_id,
            client_secret: serve.oidc_client_secret,
            is_the_only_way: serve.no_passwords,
        });
        if serve.no_passwords && sign_on.is_none() {
            return Err("`--no-passwords` needs `--oidc-issuer`, or nobody could sign in".into());
        }
        let settings = Settings {
            sign_on,
            keep_text: serve.keep_text,
            clock: clock.clone(),
            rate_limit: serve.rate_limit,
            tuning: serve.tuning,
            ..shared.settings(location)?
        };
        if settings.secret.is_none() {
            return Err("on PostgreSQL, `serve` needs `--secret` (or CLAIMS_SECRET), the same on every replica. Try: openssl rand -hex 32".into());
        }
        let listener = server::bind(&serve.listen)
            .map_err(|error| format!("cannot listen on {}: {error}. Choose another `--listen`.", serve.listen))?;
        let url = server::local_url(listener.local_addr()?);
        let register = Register::open(settings).await?;
        register.seal_secrets().await?;
        register.auth.provider.iter().try_for_each(|provider| provider.vet(&register.web))?;
        register.set_public_url(shared.public_url.as_deref().unwrap_or(&url));

        let mut greeting = format!("Listening on {url}");
        if serve.demo {
            greeting += &demo::fill(&register, &clock, &url).await?;
        } else if let Some(link) = register.set_up_link().await? {
            greeting += &format!("\n\nThere is no admin yet. This link creates one, and works once:\n\n  {link}\n");
        }
        if let locked @ 1.. = register.locked_secrets().await?.count() {
            tracing::warn!(
                locked,
                "Some sources or webhooks are sealed by a key that this server does not have. Start it with the `--secret` or `--sealing-key` that sealed them, or give that as `--old-sealing-key`. If it is lost, an admin's home page asks for their secrets again."
            );
        }
        register.set_reader(reader);
        // Indexing many claims takes a while. `/healthz` answers meanwhile, but `/readyz` and the checks wait for it.
        let indexing = register.clone();
        tokio::task::spawn_local(async move { indexing.names().await.map(drop) });
        let server =
            server::start(listener, register.clone(), PricingPage(pricing), TrustedProxies(serve.trusted_proxy))?;
        let handle = server.handle();
        tokio::task::spawn_local(server);
        Ok(Self { register, url, greeting, server: handle, _throwaway: throwaway })
    }

    /// Answers the requests under way, finishes the writer's queue, and closes the database.
    pub async fn stop(self) {
        self.register.begin_stopping();
        self.server.stop(true).await;
        self.register.close().await;
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    const SIGXFSZ: i32 = 25;
    // By default this signal ends the process when a file reaches its size limit.
    // Once it is caught, the write only fails, as on a full disk.
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

pub async fn run(serve: Serve, shared: &Shared) -> Result {
    let asked_to_stop = stop_signal()?;
    let serving = Serving::start(serve, shared, Clock::default()).await?;
    say(&serving.greeting)?;
    tokio::select! {
        () = asked_to_stop => tracing::info!("stopping"),
        () = Jobs::new(serving.register.clone()).run() => {}
    }
    serving.stop().await;
    Ok(())
}
