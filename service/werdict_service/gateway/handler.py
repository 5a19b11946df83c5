"""The way of one request: find its team, receive its body, run it in the team's turn, and send the reply."""

import asyncio
import contextvars
import logging
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import TypeVar
from wsgiref.types import WSGIEnvironment

from aiohttp import HttpVersion11
from aiohttp.http import HttpProcessingError
from aiohttp.web import BaseRequest, RequestPayloadError, Response, StreamResponse
from cachetools import LRUCache
from flask import Flask, Request
from werkzeug.middleware.proxy_fix import ProxyFix

from werdict_service.api.routing import bearer_key
from werdict_service.context import Context
from werdict_service.gateway.wsgi import MOST_IN_MEMORY, Reply, UnreadBody, call, environ_of
from werdict_service.problems import TRY_AGAIN, Problem, body_too_large, disk_full
from werdict_service.throttling import step_aside_by
from werdict_service.web.routing import SESSION_COOKIE
from werdict_service.web.sign_in import MAX_SIGN_IN_BYTES
from werdict_store.catalog import keys, sessions
from werdict_store.disk import require_room_in
from werdict_store.errors import DatabaseUnavailableError, DiskFullError
from werdict_store.settings import Settings

log = logging.getLogger(__name__)

_Value = TypeVar("_Value")
# Threads are made as needed, and the teams' shares bound their number long before this does.
_MOST_THREADS = 10_000
_LARGE_BODIES_A_TEAM = 16
_BLOCK = 256 * 1024
_REMEMBERED_CREDENTIALS = 10_000


class _Share:
    """What one team may have going on at once. Callers without a key share one."""

    def __init__(self, threads: int) -> None:
        self.requests = asyncio.Semaphore(threads)
        self.large_bodies = asyncio.Semaphore(_LARGE_BODIES_A_TEAM)
        # Making the chunks of an export holds the GIL, so a second thread would gain nothing.
        self.chunks = asyncio.Semaphore(1)


class Handler:
    def __init__(self, app: Flask) -> None:
        self._app, self._behind_proxy = app, ProxyFix(app, x_for=1, x_proto=1, x_host=1)
        self._context: Context = app.extensions["werdict"]
        settings: Settings = self._context.settings
        self._settings = settings
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "request")
        self._shares: dict[int | None, _Share] = defaultdict(partial(_Share, settings.threads))
        self._health, self._lookups = _Share(settings.threads), asyncio.Semaphore(settings.threads)
        # Only for choosing a share: the application checks every key itself.
        self._teams: LRUCache[tuple[str, str], int] = LRUCache(_REMEMBERED_CREDENTIALS)
        self.in_hand = 0
        self.draining = False

    async def __call__(self, request: BaseRequest) -> StreamResponse:
        self.in_hand += 1
        try:
            return await self._answer(request)
        finally:
            self.in_hand -= 1

    async def _answer(self, request: BaseRequest) -> StreamResponse:
        environ, share = environ_of(request), self._shares[None]
        async with AsyncExitStack() as stack:
            try:
                team = None
                if request.path == "/healthz":
                    share = self._health
                elif request.path != "/readyz":
                    team = await self._team_of(environ, afresh=_may_be_large(request))
                    share = self._shares[team]
                if request.body_exists:
                    await self._receive(request, environ, self._body_limit(request, team), share, stack)
            except (Problem, DatabaseUnavailableError) as reason:
                environ |= {"wsgi.input": UnreadBody(reason), "wsgi.input_terminated": True}
            trusted = self._settings.trusted_proxy in ("*", request.remote or "")
            app = self._behind_proxy if trusted else self._app
            reply = await self._run(share.requests, partial(call, app, environ))
        try:
            return await self._send(request, reply, share)
        finally:
            reply.close()

    async def _run(self, turns: asyncio.Semaphore, work: Callable[[], _Value]) -> _Value:
        """Do the work on a thread, once it has a turn. It may give the turn up early."""
        loop, held = asyncio.get_running_loop(), [turns]

        def release() -> None:
            if held:
                held.pop().release()

        context = contextvars.Context()
        context.run(step_aside_by.set, partial(loop.call_soon_threadsafe, release))
        await turns.acquire()
        try:
            return await loop.run_in_executor(self._threads, context.run, work)
        finally:
            release()

    async def _team_of(self, environ: WSGIEnvironment, afresh: bool) -> int | None:
        shown = Request(environ, populate_request=False, shallow=True)
        credentials = key, cookie = bearer_key(shown) or "", shown.cookies.get(SESSION_COOKIE, "")
        if not key and not cookie:
            return None
        team = self._teams.get(credentials)
        if team and not afresh:
            return team

        def look_up() -> int | None:
            with self._context.database.read() as session:
                if key and (caller := keys.authenticate(session, key)):
                    return caller.team_id
                visitor = sessions.find_visitor(session, cookie) if cookie else None
                return visitor.caller.team_id if visitor else None

        if team := await self._run(self._lookups, look_up):
            self._teams[credentials] = team
        return team

    def _body_limit(self, request: BaseRequest, team: int | None) -> int:
        if team:
            return self._settings.max_request_bytes
        if request.path == "/sign-in":
            return MAX_SIGN_IN_BYTES
        raise Problem(401, "missing_key", "This call needs an API key.", "Send one, or sign in.")

    async def _receive(
        self, request: BaseRequest, environ: WSGIEnvironment, limit: int, share: _Share, stack: AsyncExitStack
    ) -> None:
        """Put the whole body into the environment, or raise the Problem that prevents it."""
        if (stated := request.content_length or 0) > limit:
            raise body_too_large(limit)
        if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        spool = SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
        stack.callback(_discard, spool)
        size, is_large = 0, False
        try:
            while block := await self._read(request):
                size += len(block)
                if size > limit:
                    raise body_too_large(limit)
                if max(size, stated) > MOST_IN_MEMORY:
                    if not is_large:
                        is_large = True
                        await stack.enter_async_context(share.large_bodies)
                    require_room_in(Path(gettempdir()), max(len(block), stated - size))
                spool.write(block)
            spool.seek(0)
        except (OSError, DiskFullError):
            log.warning("disk_full")
            raise disk_full() from None
        environ |= {"wsgi.input": spool, "CONTENT_LENGTH": str(size)}

    async def _read(self, request: BaseRequest) -> bytes:
        try:
            async with asyncio.timeout(self._settings.stall_seconds):
                return await request.content.readany()
        except TimeoutError:
            raise Problem(408, "request_timeout", "The body stopped arriving.", TRY_AGAIN) from None
        except (OSError, RequestPayloadError, HttpProcessingError):
            raise Problem(400, "bad_request", "The body is broken or cut short.", "Send it again.") from None

    async def _send(self, request: BaseRequest, reply: Reply, share: _Share) -> StreamResponse:
        headers = [*reply.headers, ("Server", "werdict")]
        if reply.chunks is None and reply.file is None:
            response: StreamResponse = Response(status=reply.status, headers=headers, body=reply.body)
        else:
            response = StreamResponse(status=reply.status, headers=headers)
        unread = not request.content.is_eof()
        if unread or self.draining or request.version < HttpVersion11:
            response.force_close()
        patience = partial(asyncio.timeout, self._settings.stall_seconds)
        try:
            async with patience():
                await response.prepare(request)
            while (chunk := await self._next_chunk(reply, share)) is not None:
                async with patience():
                    await response.write(chunk)
            async with patience():
                await response.write_eof()
            if unread and request.transport:
                # What is still coming is discarded for a while, since a reset would take the reply with it.
                request.transport.write_eof()
        except Exception as fault:
            if isinstance(fault, TimeoutError):
                log.warning("download_dropped")
            elif not isinstance(fault, OSError):
                log.exception("reply_cut_short")
            # Without the last chunk, no client takes a part of the reply for the whole.
            if request.transport:
                request.transport.abort()
        return response

    async def _next_chunk(self, reply: Reply, share: _Share) -> bytes | None:
        if (chunks := reply.chunks) is not None:
            return await self._run(share.chunks, lambda: next(chunks, None))
        if reply.file is not None:
            # A write that the client keeps up with lets no other connection in.
            await asyncio.sleep(0)
            return reply.file.read(_BLOCK) or None
        return None


def _may_be_large(request: BaseRequest) -> bool:
    return request.body_exists and not 0 < (request.content_length or 0) <= MOST_IN_MEMORY


def _discard(spool: SpooledTemporaryFile[bytes]) -> None:
    # Closing flushes, which fails on a full disk.
    with suppress(OSError):
        spool.close()
