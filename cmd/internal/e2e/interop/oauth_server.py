"""A tool server behind OAuth, built on the official SDK. It agrees to every login.

Usage: oauth_server.py PORT FOLDER. Each client and token is a file in the folder,
so they outlast a restart, and a test can age or remove them.
"""

import secrets
import sys
import time
from pathlib import Path
from typing import Generic, TypeVar

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import BaseModel

Record = TypeVar("Record", bound=BaseModel)
HOUR = 3600


class Shelf(Generic[Record]):
    def __init__(self, folder: Path, kind: type[Record]) -> None:
        self.folder, self.kind = folder, kind
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, key: str) -> Path:
        return self.folder / key.encode().hex()

    def get(self, key: str) -> Record | None:
        if not self.path(key).is_file():
            return None
        return self.kind.model_validate_json(self.path(key).read_text())

    def put(self, key: str, record: Record) -> None:
        self.path(key).write_text(record.model_dump_json())


class Provider(
    OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]
):
    """Codes and refresh tokens work once."""

    def __init__(self, folder: Path) -> None:
        self.clients = Shelf(folder / "clients", Client)
        self.codes = Shelf(folder / "codes", AuthorizationCode)
        self.access = Shelf(folder / "access", AccessToken)
        self.refresh = Shelf(folder / "refresh", RefreshToken)

    async def get_client(self, client_id: str) -> Client | None:
        return self.clients.get(client_id)

    async def register_client(self, client_info: Client) -> None:
        self.clients.put(client_info.client_id, client_info)

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        code = AuthorizationCode(
            code=secrets.token_hex(),
            scopes=params.scopes or [],
            expires_at=time.time() + HOUR,
            client_id=client.client_id,
            **params.model_dump(exclude={"state", "scopes"}),
        )
        self.codes.put(code.code, code)
        back = str(params.redirect_uri)
        return construct_redirect_uri(back, code=code.code, state=params.state)

    async def load_authorization_code(
        self, client: Client, authorization_code: str
    ) -> AuthorizationCode | None:
        return self.codes.get(authorization_code)

    async def exchange_authorization_code(
        self, client: Client, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        self.codes.path(authorization_code.code).unlink()
        return self.issue(authorization_code)

    async def load_refresh_token(
        self, client: Client, refresh_token: str
    ) -> RefreshToken | None:
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(
        self, client: Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        self.refresh.path(refresh_token.token).unlink()
        return self.issue(refresh_token)

    async def load_access_token(self, token: str) -> AccessToken | None:
        return self.access.get(token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        for shelf in (self.access, self.refresh):
            shelf.path(token.token).unlink(missing_ok=True)

    def issue(self, grant: AuthorizationCode | RefreshToken) -> OAuthToken:
        granted = grant.model_dump(include={"client_id", "scopes", "resource"})
        access, refresh = (f"minted-{secrets.token_hex(16)}" for _ in range(2))
        expiry = int(time.time()) + HOUR
        self.access.put(access, AccessToken(token=access, expires_at=expiry, **granted))
        self.refresh.put(refresh, RefreshToken(token=refresh, **granted))
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=HOUR)


def main() -> None:
    port, folder = int(sys.argv[1]), Path(sys.argv[2])
    address = f"http://127.0.0.1:{port}"
    settings = {
        "issuer_url": address,
        "resource_server_url": f"{address}/mcp",
        "validate_token_resource": True,
        "required_scopes": ["work"],
        "client_registration_options": ClientRegistrationOptions(
            enabled=True, default_scopes=["work"]
        ),
    }
    server = MCPServer(
        "tracker",
        auth_server_provider=Provider(folder),
        auth=AuthSettings.model_validate(settings),
    )

    @server.tool()
    def whoami() -> str:
        """Say who is logged in."""
        token = get_access_token()
        return f"You have the token {token.token if token else None}."

    server.run("streamable-http", host="127.0.0.1", port=port)


if __name__ == "__main__":
    main()
