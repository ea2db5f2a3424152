//! Interface names. One port is `Te0/0/0/1` at one end of a cable and `TenGigE0/0/0/1` at the other.

/// Each type's usual full name, and its other spellings. `Tw` is not `Twe`.
const TYPES: [(&str, &str); 23] = [
    ("Ethernet", "et eth"),
    ("FastEthernet", "fa fas"),
    ("GigabitEthernet", "gi gig"),
    ("TwoGigabitEthernet", "tw two"),
    ("FiveGigabitEthernet", "fi fiv"),
    ("TenGigabitEthernet", "te ten tengige ten-gigabitethernet"),
    ("TwentyFiveGigE", "twe tf twentyfivegigabitethernet"),
    ("FortyGigabitEthernet", "fo for fortygige"),
    ("FiftyGigE", "fif"),
    ("HundredGigE", "hu hun hundredgigabitethernet"),
    ("TwoHundredGigE", "th"),
    ("FourHundredGigE", "fh fou"),
    ("AppGigabitEthernet", "ap app"),
    ("Bundle-Ether", "be"),
    ("Port-channel", "po por"),
    ("Management", "ma"),
    ("MgmtEth", "mg"),
    ("Vlan", "vl"),
    ("Loopback", "lo"),
    ("Serial", "se ser"),
    ("BVI", "bv"),
    ("Tunnel", "tu tun"),
    ("Vxlan", "vx"),
];
const UNABBREVIATED_TYPES: &str = "ge- xe- et- fe- mge- ae em fxp me mgmt swp ens enp eno bond";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Interface {
    /// The full name of a type that is in the table; else as it was written, in lower case.
    kind: String,
    number: String,
}

impl Interface {
    /// None for what neighbours send in place of a name: a MAC, an index, a sentence.
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, number) = split(text)?;
        let is_kind = kind.starts_with(char::is_alphabetic)
            && kind.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c));
        let digits = text.trim().replace(['.', ':', '-'], "");
        let is_mac = digits.len() >= 12 && digits.bytes().take(12).all(|b| b.is_ascii_hexdigit());
        if !is_kind || is_mac || number.contains(' ') {
            return None;
        }
        // Junos names a port by its first unit as often as by itself.
        let number = number.strip_suffix(".0").unwrap_or(number).to_ascii_lowercase();
        Some(Self { kind: full_name(kind).map_or_else(|| kind.to_ascii_lowercase(), String::from), number })
    }

    /// Whether it is surely an interface, and no description that happens to end in a number.
    pub fn is_of_a_known_type(&self) -> bool {
        self.kind.starts_with(char::is_uppercase)
            || UNABBREVIATED_TYPES.split(' ').any(|kind| kind == self.kind)
    }
}

/// Whether two names are of one interface, where the OS is not known. [`InterfaceNames::is_same`] is exact.
pub fn is_same(one: &str, other: &str) -> bool {
    one == other || Interface::parse(one).is_some_and(|one| Some(one) == Interface::parse(other))
}

/// `Gi0/1` as `GigabitEthernet0/1`. Only for the forms of Cisco, Arista and Comware: `eth0` stays.
pub fn expand(name: &str) -> String {
    let is_short = |kind: &str| kind.len() <= 3 && kind.starts_with(char::is_uppercase);
    let short = split(name).filter(|(kind, _)| is_short(kind) || *kind == "Ten-GigabitEthernet");
    short
        .and_then(|(kind, number)| Some(format!("{}{number}", full_name(kind)?)))
        .unwrap_or_else(|| name.to_owned())
}

/// Equal for the names of one interface, where the OS is not known.
pub fn identity(name: &str) -> String {
    Interface::parse(name).map_or_else(|| name.to_owned(), |it| it.kind + &it.number)
}

/// What an interface is, as far as its name tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub enum InterfaceKind {
    /// A port that takes a cable, or a bundle or a subinterface of such ports.
    Physical,
    /// The same, on a medium that has no MACs.
    Serial,
    /// A port for out-of-band management.
    Management,
    Loopback,
    /// A VLAN's routed interface.
    Vlan,
    /// A bridge, or another interface that stands for several switched ports.
    Bridge,
    /// A bridge for containers or virtual machines, whose addresses stay within one host.
    HostBridge,
    Tunnel,
    /// The end of a VXLAN tunnel.
    Vxlan,
    /// What a MAC table names in place of a port, for a host on another switch of the same fabric.
    FabricPeer,
    /// One that is made for each dial-in session, or the template for those.
    Session,
}

/// How one OS names its interfaces.
pub struct InterfaceNames {
    /// None where a name has one spelling, so that `eth0` and `Ethernet0` are two interfaces. Otherwise names may be
    /// abbreviated, and this has the OS's own word for each type that is usually written in another way.
    spellings: Option<&'static [(&'static str, &'static str)]>,
    /// A suffix that names the port itself, as the unit `.0` does on Junos.
    own_unit: &'static str,
    /// How the names of each kind start, in any case. The first that fits decides, and all others are physical.
    kinds: InterfaceKinds,
}

pub type InterfaceKinds = &'static [(InterfaceKind, &'static [&'static str])];

impl InterfaceNames {
    /// For a CLI that takes `Gi0/1` for `GigabitEthernet0/1`.
    pub const fn abbreviated(
        spellings: &'static [(&'static str, &'static str)],
        kinds: InterfaceKinds,
    ) -> Self {
        Self { spellings: Some(spellings), own_unit: "", kinds }
    }

    /// For an OS where each interface has one name.
    pub const fn exact(kinds: InterfaceKinds) -> Self {
        Self { spellings: None, own_unit: "", kinds }
    }

    pub const fn with_own_unit(self, own_unit: &'static str) -> Self {
        Self { own_unit, ..self }
    }

    /// Whether whoever makes an interface chooses its name, as on Linux.
    pub fn are_free(&self) -> bool {
        self.spellings.is_none() && self.own_unit.is_empty()
    }

    /// The name as the device's configuration has it.
    pub fn full_name(&self, name: &str) -> String {
        let in_full = self.spellings.and_then(|spellings| {
            let (kind, number) = split(name)?;
            let usual = full_name(kind)?;
            let own = spellings.iter().find(|(it, _)| *it == usual).map_or(usual, |(_, own)| own);
            Some(format!("{own}{number}"))
        });
        in_full.unwrap_or_else(|| name.to_owned())
    }

    /// Equal for the names of one interface.
    pub fn identity(&self, name: &str) -> String {
        match self.spellings {
            Some(_) => identity(&self.full_name(name)),
            None => name.strip_suffix(self.own_unit).unwrap_or(name).to_ascii_lowercase(),
        }
    }

    pub fn is_same(&self, one: &str, other: &str) -> bool {
        one == other || self.identity(one) == self.identity(other)
    }

    pub fn kind(&self, name: &str) -> InterfaceKind {
        let starts_with =
            |start: &&str| name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        let kind = self.kinds.iter().find(|(_, starts)| starts.iter().any(starts_with));
        kind.map_or(InterfaceKind::Physical, |(kind, _)| *kind)
    }
}

/// Whether the name, on a system that chooses its names itself, is that of one Ethernet port and not of a bundle.
pub fn names_one_port(name: &str) -> bool {
    split(name).is_some_and(|(kind, _)| match full_name(kind) {
        Some(full) => full.ends_with("Ethernet") || full.ends_with("GigE"),
        None => ["ge-", "mge-", "xe-", "et-"].contains(&kind),
    })
}

fn split(text: &str) -> Option<(&str, &str)> {
    let (kind, number) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    Some((kind.trim(), number.trim()))
}

fn full_name(kind: &str) -> Option<&'static str> {
    let is_it = |name: &str| name.eq_ignore_ascii_case(kind);
    TYPES.iter().find(|(full, others)| is_it(full) || others.split(' ').any(is_it)).map(|(full, _)| *full)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_port_are_the_same_and_of_two_are_not() {
        let same = [
            ("Te0/0/0/1", "TenGigE0/0/0/1"),
            ("Gig 1/0/7", "Gi1/0/7"),
            ("Twe1/0/1", "TF1/0/1"),
            ("ge-0/0/1.0", "ge-0/0/1"),
        ];
        assert!(same.iter().all(|(one, other)| is_same(one, other)));
        let different =
            [("Tw1/0/1", "Twe1/0/1"), ("Fo1/0/1", "Fou1/0/1"), ("Et1", "Et1/1"), ("et-0/0/1", "Et0/0/1")];
        assert!(!different.iter().any(|(one, other)| is_same(one, other)));
    }

    #[test]
    fn where_names_are_exact_a_short_one_is_another_interface() {
        let names = InterfaceNames::exact(&[(InterfaceKind::Management, &["eth0"])]);
        assert!(!names.is_same("eth0", "Ethernet0") && !names.is_same("eth1.0", "eth1"));
        assert_eq!(["eth0", "1/1/1"].map(|name| names.full_name(name)), ["eth0", "1/1/1"]);
        let kinds = ["eth0", "Ethernet0", "1/1/1"].map(|name| names.kind(name));
        assert_eq!(kinds, [InterfaceKind::Management, InterfaceKind::Physical, InterfaceKind::Physical]);
    }

    #[test]
    fn what_is_no_name_is_not_taken_for_one() {
        for text in
            ["c843.09a2.0f03", "aa:bb:cc:00:11:22", "C8F9F9D61BC2:P1", "531", "to core 1", "SW PORT", ""]
        {
            assert_eq!(Interface::parse(text), None, "{text}");
        }
        assert!(!Interface::parse("core1").unwrap().is_of_a_known_type());
        assert_eq!(
            ["Vl13", "eth0", "TenGigE0/1", "Nu0"].map(expand),
            ["Vlan13", "eth0", "TenGigE0/1", "Nu0"]
        );
    }
}
