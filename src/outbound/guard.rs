//! Decides which addresses a source or a webhook may reach. The guard is in the resolver, so no caller can forget it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub allow_private: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the address is private or reserved, and is refused (see `--allow-private-urls`)")]
pub struct AddressRefused;

#[derive(Debug, PartialEq)]
enum AddressKind {
    Public,
    Private,
    /// These addresses are refused even with `--allow-private-urls`. Clouds serve their credentials on link-local ones.
    Never,
}

fn reach(address: IpAddr) -> AddressKind {
    match address.to_canonical() {
        IpAddr::V4(v4) => match v4.octets() {
            [0, ..] | [169, 254, ..] | [192, 0, 0 | 2, _] | [198, 51, 100, _] | [203, 0, 113, _] | [224..=255, ..] => {
                AddressKind::Never
            }
            [10 | 127, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] | [198, 18 | 19, ..] => {
                AddressKind::Private
            }
            _ => AddressKind::Public,
        },
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 and 6to4 carry an IPv4 address inside.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                reach(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0 | 0xdb8, ..] => AddressKind::Never,
            [0x2000..=0x3fff, ..] => AddressKind::Public,
            _ if v6.is_loopback() || v6.is_unique_local() => AddressKind::Private,
            _ => AddressKind::Never,
        },
    }
}

impl Guard {
    fn permits(self, address: IpAddr) -> Result<(), AddressRefused> {
        match reach(address) {
            AddressKind::Public => Ok(()),
            AddressKind::Private if self.allow_private => Ok(()),
            AddressKind::Private | AddressKind::Never => Err(AddressRefused),
        }
    }

    /// Checks the host of a URL, because an address that is written as numbers never reaches the resolver.
    pub fn permits_url(self, url: &url::Url) -> Result<(), AddressRefused> {
        match url.host() {
            Some(url::Host::Ipv4(address)) => self.permits(address.into()),
            Some(url::Host::Ipv6(address)) => self.permits(address.into()),
            Some(url::Host::Domain(name)) if name == "localhost" || name.ends_with(".localhost") => {
                self.permits(Ipv4Addr::LOCALHOST.into())
            }
            Some(url::Host::Domain(_)) => Ok(()),
            None => Err(AddressRefused),
        }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = *self;
        Box::pin(async move {
            let addresses: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            addresses.iter().try_for_each(|address| guard.permits(address.ip()))?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_classed() {
        for (addresses, expected) in [
            ("8.8.8.8 172.32.0.1 2606:4700::1", AddressKind::Public),
            (
                "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 ::1 fd00::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:7f00:1::",
                AddressKind::Private,
            ),
            ("0.0.0.0 169.254.0.1 224.0.0.1 255.255.255.255 :: fe80::1 ff02::1", AddressKind::Never),
        ] {
            for address in addresses.split(' ') {
                assert_eq!(reach(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[tokio::test]
    async fn a_name_is_judged_by_what_it_resolves_to() {
        let resolve = |allow_private| Guard { allow_private }.resolve("localhost".parse().unwrap());
        assert!(resolve(false).await.is_err_and(|error| error.is::<AddressRefused>()));
        assert!(resolve(true).await.is_ok());
    }
}
