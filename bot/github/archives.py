"""Read many files of a commit from one archive download."""

import tarfile
from collections.abc import Iterator, Set

from tcid.languages.source_filter import MAX_FILE_BYTES

from ..errors import RepositoryTooLargeError
from .repository import RepositoryClient

MAX_BLOB_REQUESTS = 20
"""For more files than this, downloading the commit's archive is cheaper than one request per file."""
MAX_UNPACKED_BYTES = 4_000_000_000
MAX_ARCHIVE_ENTRIES = 500_000


def read_archive_files(client: RepositoryClient, commit: str, paths: Set[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each regular file of `commit` in `paths`. Nothing is extracted to disk."""
    with client.download_archive(commit) as file, tarfile.open(fileobj=file, mode="r|gz", encoding="utf-8") as archive:
        for index, member in enumerate(archive):
            if member.offset_data + member.size > MAX_UNPACKED_BYTES or index > MAX_ARCHIVE_ENTRIES:
                raise RepositoryTooLargeError(
                    f"the archive of commit {commit[:10]} unpacks to "
                    f"over {MAX_UNPACKED_BYTES:,} bytes or {MAX_ARCHIVE_ENTRIES:,} files"
                )
            path = member.name.partition("/")[2]
            should_read = path in paths and member.isfile() and member.size <= MAX_FILE_BYTES
            if should_read and (stream := archive.extractfile(member)):
                yield path, stream.read()
