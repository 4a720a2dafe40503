"""A small S3 server in this process, with one bucket, for the requests that Arrow sends."""

import hashlib
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape, unescape

BUCKET = "s3://text"


class BucketServer(ThreadingHTTPServer):
    """Every object has the same time of change, as two writes in one second do.

    Attributes:
        objects: Their bytes by key, in the order in which they were written.
        requests: The method and the key of each request. A copy within the store is a `COPY`.
        refuses: Says of a method and a key whether to deny that request.
        has_empty_pages: Whether every other page of a listing is empty, as S3 allows.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.objects, self.types, self.requests, self.uploads = {}, {}, [], {}
        self.refuses, self.has_empty_pages = lambda method, key: False, False
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server_port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
        }
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def files(self, prefix=""):
        """The keys of the objects that do not merely mark a folder."""
        return [key for key in self.objects if key.startswith(prefix) and not key.endswith("/")]


def _etag(content):
    return f'"{hashlib.md5(content).hexdigest()}"'


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def _answer(self):
        url = urlsplit(self.path)
        bucket, _, key = unquote(url.path[1:]).partition("/")
        self.query = dict(parse_qsl(url.query, keep_blank_values=True))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        method = "COPY" if "x-amz-copy-source" in self.headers else self.command
        self.server.requests.append((method, key))
        if f"s3://{bucket}" != BUCKET:
            self._send(404, "<Error><Code>NoSuchBucket</Code></Error>")
        elif self.server.refuses(method, key):
            self._send(403, "<Error><Code>AccessDenied</Code></Error>")
        else:
            self._send(*getattr(self, f"_{method.lower()}")(key))

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _answer

    def _send(self, status, body="", etag='"0"'):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", etag)
        self.send_header("Last-Modified", "Mon, 05 Jan 2026 10:00:00 GMT")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def _get(self, key):
        if not key:
            return 200, self._page()
        if (content := self.server.objects.get(key)) is None:
            return 404, "<Error><Code>NoSuchKey</Code></Error>"
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return 206, content[int(span[1]) : int(span[2]) + 1], _etag(content)
        return 200, content, _etag(content)

    _head = _get

    def _page(self):
        prefix, found = self.query.get("prefix", ""), {}
        for key, content in sorted(self.server.objects.items()):
            if not key.startswith(prefix):
                continue
            name, slash, _ = key[len(prefix) :].partition("/")
            if slash and self.query.get("delimiter"):
                key = f"{prefix}{name}/"
                found[key] = f"<CommonPrefixes><Prefix>{escape(key)}</Prefix></CommonPrefixes>"
            else:
                about = f"<Key>{escape(key)}</Key><Size>{len(content)}</Size>"
                found[key] = f"<Contents>{about}</Contents>"
        page, token = "".join(found.values()), ""
        if self.server.has_empty_pages:
            kind, _, last = self.query.get("continuation-token", "empty:").partition(":")
            key = next((key for key in found if key > last), None)
            page = found.get(key, "") if kind == "full" else ""
            token = key and (f"empty:{key}" if page else f"full:{last}")
        if token:
            page += f"<IsTruncated>true</IsTruncated><NextContinuationToken>{escape(token)}"
            page += "</NextContinuationToken>"
        return f"<ListBucketResult>{page}</ListBucketResult>"

    def _store(self, key, content):
        self.server.objects.pop(key, None)
        self.server.objects[key] = content

    def _put(self, key):
        if upload := self.query.get("uploadId"):
            self.server.uploads[upload][int(self.query["partNumber"])] = self.body
        else:
            self.server.types[key] = self.headers["Content-Type"]
            self._store(key, self.body)
        return 200, "", _etag(self.body)

    def _copy(self, key):
        source = unquote(self.headers["x-amz-copy-source"]).lstrip("/").partition("/")[2]
        self._store(key, self.server.objects[source])
        return 200, "<CopyObjectResult></CopyObjectResult>"

    def _post(self, key):
        if "delete" in self.query:
            for each in re.findall("<Key>(.*?)</Key>", self.body.decode()):
                self._delete(unescape(each))
            return 200, "<DeleteResult></DeleteResult>"
        if "uploads" in self.query:
            self.server.uploads[upload := uuid.uuid4().hex] = {}
            self.server.types[key] = self.headers["Content-Type"]
            return 200, f"<Result><UploadId>{upload}</UploadId></Result>"
        parts = self.server.uploads.pop(self.query["uploadId"])
        self._store(key, b"".join(part for _, part in sorted(parts.items())))
        return 200, "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>"

    def _delete(self, key):
        self.server.objects.pop(key, None)
        return (204,)
