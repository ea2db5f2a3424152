//! An API token, as people paste it.

use netsextant_model::Secret;

const V2_PREFIX: &str = "nbt_";
const V2_KEY_CHARS: usize = 12;

#[derive(Clone, Debug)]
pub struct Token(Secret);

impl Token {
    /// Takes the token alone, in quotes, or as the whole header that NetBox shows.
    pub fn parse(pasted: &str) -> Result<Self, &'static str> {
        let is_label = |word: &&str| {
            ["authorization:", "token", "bearer"].iter().any(|label| word.eq_ignore_ascii_case(label))
        };
        let words =
            pasted.split(|c: char| c.is_whitespace() || "\"'".contains(c)).filter(|word| !word.is_empty());
        let token = match words.skip_while(is_label).collect::<Vec<_>>()[..] {
            [token] if token.bytes().all(|byte| byte.is_ascii_graphic()) => token,
            [] => return Err("is empty"),
            _ => return Err("holds a space or a character that no token has"),
        };
        match token.split_once('.') {
            None if token.starts_with(V2_PREFIX) => {
                Err("is only the key of a v2 token; give all of `nbt_KEY.SECRET`")
            }
            Some((key, _)) if key.len() == V2_KEY_CHARS && !key.starts_with(V2_PREFIX) => {
                Ok(Self(Secret::new(format!("{V2_PREFIX}{token}"))))
            }
            _ => Ok(Self(Secret::new(token))),
        }
    }

    pub fn secret(&self) -> &Secret {
        &self.0
    }

    /// Releases before 4.5 take only `Token`.
    pub(crate) fn header(&self) -> String {
        let token = self.0.expose();
        format!("{} {token}", if token.starts_with(V2_PREFIX) { "Bearer" } else { "Token" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_taken_as_it_is_pasted() {
        let header = |pasted| Token::parse(pasted).map(|token| token.header());
        for pasted in ["0123abcd", " 0123abcd\r\n", "\"Token 0123abcd\"", "Authorization: bearer 0123abcd"] {
            assert_eq!(header(pasted).unwrap(), "Token 0123abcd", "{pasted}");
        }
        for pasted in ["nbt_abcdefghijkl.S3cret", "Token nbt_abcdefghijkl.S3cret", "abcdefghijkl.S3cret"] {
            assert_eq!(header(pasted).unwrap(), "Bearer nbt_abcdefghijkl.S3cret", "{pasted}");
        }
        assert!(
            ["", "Bearer ", "two words", "nbt_abcdefghijkl", "tokén"].map(header).iter().all(Result::is_err)
        );
    }
}
