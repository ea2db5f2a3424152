//! Routes. A table is counted before it is read, since it may be the whole Internet's.

use ipnet::{IpNet, Ipv6Net};
use netsextant_model::failure::Failure;
use netsextant_model::state::{Address, INTERNET_SIZED, LinkState, Route, Scope, Status, Table, Vrf};
use netsextant_platforms::state::Parsed;

use super::{Miss, Reader, Wanted, miss, status};

enum Listing {
    Read(Box<Parsed>),
    TooLarge(u64),
}

impl Reader<'_> {
    pub(super) async fn routes(&mut self, wanted: &Wanted) -> Status {
        if let Some(prefix) = wanted.prefix {
            return match self.look_up(&wanted.vrf.clone().unwrap_or_default(), prefix).await {
                Ok(route) => {
                    self.state.routes.extend(route);
                    Status::Whole
                }
                Err(miss) => self.status_after(miss),
            };
        }
        let mut statuses = Vec::new();
        let is_of_default_vrf = wanted.vrf.as_ref().is_some_and(Vrf::is_default);
        // A VRF with no address may still hold leaked or EVPN routes.
        if let Some(list) = self.tables.vrfs
            && !is_of_default_vrf
            && !self.read_if_present(Table::Routes, &list()).await
        {
            statuses.push(Status::Unknown);
        }
        let mut scopes = self.scopes();
        if let Some(vrf) = &wanted.vrf {
            scopes.retain(|scope| scope.vrf == *vrf && scope.is_v6);
            scopes.insert(0, Scope { vrf: vrf.clone(), is_v6: false });
        }
        if scopes.extract_if(.., |scope| scope.vrf == Vrf::unnameable()).count() > 0 {
            self.fail_for_unnameable_vrfs(Table::Routes);
            statuses.push(Status::Unknown);
        }
        for scope in scopes {
            if self.session.is_lost() {
                statuses.push(Status::Unknown);
                break;
            }
            statuses.push(match self.list(&scope).await {
                Ok(Listing::Read(parsed)) => match self.take_in(Table::Routes, *parsed) {
                    true => Status::Whole,
                    false => Status::Partial,
                },
                Ok(Listing::TooLarge(count)) => {
                    self.state.large_tables.insert(scope.name(), count);
                    Status::Whole
                }
                Err(Miss::NotConfigured(words)) if self.must_have_table(&scope) => {
                    let cause = format!("the VRF `{}` has addresses, and yet it said: {words}", scope.vrf);
                    self.status_after(Miss::Failed(Failure::new(cause, "use run_show for it")))
                }
                Err(miss) => self.status_after(miss),
            });
        }
        self.state.tidy(self.session.device().platform);
        let any = |wanted: &[Status]| statuses.iter().any(|status| wanted.contains(status));
        status(any(&[Status::Whole, Status::Partial]), any(&[Status::Partial, Status::Unknown]))
            .unwrap_or_else(|| statuses.swap_remove(0))
    }

    /// IPv6 is left out, since an interface may have a link-local address while that family is not routed.
    fn must_have_table(&self, scope: &Scope) -> bool {
        let is_in_it = |it: &Address| {
            it.vrf == scope.vrf.as_str() && it.address.addr().is_ipv4() && it.state == LinkState::Up
        };
        !scope.is_v6 && !scope.vrf.is_default() && self.state.addresses.iter().any(is_in_it)
    }

    fn status_after(&mut self, miss: Miss) -> Status {
        match miss {
            Miss::NotConfigured(words) => Status::NotConfigured(words),
            Miss::NotSupported(words) => Status::NotSupported(words),
            Miss::Failed(failure) => {
                self.fail(Table::Routes, failure);
                Status::Unknown
            }
        }
    }

    async fn list(&mut self, scope: &Scope) -> Result<Listing, Miss> {
        let count = self.part(Table::Routes, &(self.tables.route_count)(scope)).await?.route_count;
        if count > INTERNET_SIZED {
            return Ok(Listing::TooLarge(count));
        }
        Ok(Listing::Read(Box::new(self.part(Table::Routes, &(self.tables.routes)(scope, None)).await?)))
    }

    /// The kernel forwards, so where it can be asked and disagrees, its route is the answer.
    async fn look_up(&mut self, vrf: &Vrf, wanted: IpNet) -> Result<Option<Route>, Miss> {
        let believed = self.ask_for(vrf, wanted).await?;
        // The kernel keeps a device's own addresses in another table.
        let is_own = |it: &Route| {
            matches!(&*it.protocol, "connected" | "local")
                && it.prefix.prefix_len() == it.prefix.max_prefix_len()
        };
        let Some(kernel_routes) =
            self.tables.kernel_routes.filter(|_| !believed.as_ref().is_some_and(is_own))
        else {
            return Ok(believed);
        };
        let part = kernel_routes(&Scope { vrf: vrf.clone(), is_v6: wanted.addr().is_ipv6() }, Some(wanted));
        let Some(mut kernel) = self.part(Table::Routes, &part).await.ok().filter(|it| it.skipped.is_empty())
        else {
            return Ok(believed);
        };
        kernel.state.tidy(self.session.device().platform);
        let installed = kernel.state.best_route(vrf.as_str(), wanted).cloned();
        // An unnumbered next hop may have another address in each.
        let gist = |it: &Route| {
            (
                it.prefix,
                it.next_hops.iter().map(|hop| (hop.action, hop.interface.clone())).collect::<Vec<_>>(),
            )
        };
        if believed.as_ref().map(gist) == installed.as_ref().map(gist) {
            return Ok(believed);
        }
        let hops = |it: &Route| it.next_hops.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let told = believed.map_or("no route".into(), |it| format!("{} by {}", it.prefix, hops(&it)));
        self.notes.push(format!(
            "for {} this is its kernel's route, which forwards; FRR itself has {told}",
            wanted.addr()
        ));
        Ok(installed)
    }

    /// Asked for one address, some devices don't offer a supernet or their default route.
    async fn ask_for(&mut self, vrf: &Vrf, wanted: IpNet) -> Result<Option<Route>, Miss> {
        let scope = Scope { vrf: vrf.clone(), is_v6: wanted.addr().is_ipv6() };
        let platform = self.session.device().platform;
        let best = |mut parsed: Parsed| match miss::of_skipped(&parsed) {
            Some(failure) => Err(Miss::Failed(failure)),
            None => {
                parsed.state.tidy(platform);
                Ok(parsed.state.best_route(vrf.as_str(), wanted).cloned())
            }
        };
        let direct =
            self.part(Table::Routes, &(self.tables.routes)(&scope, Some(wanted))).await.and_then(best);
        if matches!(direct, Ok(Some(_)) | Err(Miss::NotConfigured(_))) || self.session.is_lost() {
            return direct;
        }
        match self.list(&scope).await? {
            Listing::Read(parsed) => best(*parsed),
            Listing::TooLarge(_) => {
                direct?;
                self.notes.push(format!(
                    "it offered no route for {wanted}, and its table is too large to search, so only its default route was looked for"
                ));
                let everything = scope.pick(IpNet::default(), Ipv6Net::default().into());
                best(self.part(Table::Routes, &(self.tables.routes)(&scope, Some(everything))).await?)
            }
        }
    }

    /// The route that the device would use, or the reason why that is unknown.
    pub async fn route_for(&mut self, vrf: &Vrf, wanted: IpNet) -> Result<Option<Route>, Failure> {
        self.look_up(vrf, wanted).await.map_err(|miss| match miss {
            Miss::Failed(failure) => failure,
            Miss::NotConfigured(words) | Miss::NotSupported(words) => {
                Failure::new(format!("it said: {words}"), "")
            }
        })
    }
}
