"""The name of every Redis key outside RQ's own, as `str.format` templates. The values are a stored format."""

LEASE = "tcid:v1:lock:{name}"
ACCESS_AUDIT = "tcid:v1:access-audit"

FAIR_SHARE_COUNT = "tcid:v1:share:{installation_id}:{queue_name}"
LAST_PRIORITY_JOB = "tcid:v1:share:last:{queue_name}"

METRIC_COUNTER = "tcid:v1:metrics:{name}"
METRIC_LATENCY = "tcid:v1:metrics:latency"
METRIC_RATE_LIMIT = "tcid:v1:metrics:calls-left:{window}"

REDELIVERY_LOCK = "tcid:v1:redelivery:swept"
REDELIVERY_CURSOR = "tcid:v1:redelivery:since"
REDELIVERY_ATTEMPTS = "tcid:v1:redelivery:tries:{guid}"
REDELIVERY_BACKOFF = "tcid:v1:redelivery:wait:{guid}"

STORE_ROOT = "tcid:v1:installation"
INSTALLATION_PREFIX = STORE_ROOT + ":{installation_id}:"
WRITE_QUOTA = INSTALLATION_PREFIX + "writes:{window_seconds}"
REPOSITORY_PREFIX = INSTALLATION_PREFIX + "repository:{repository_id}:"

# Each of these follows `REPOSITORY_PREFIX`.
METADATA_SUFFIX = "facts"
RECORDS_SUFFIX = "pull:{pull_number}"
JUDGE_CACHE_SUFFIX = "judge:{pull_number}"
REJECTED_CORRECTIONS_SUFFIX = "rejected"
SCAN_STATE_SUFFIX = "survey"
SCAN_COOLDOWN_SUFFIX = "resting"
FIX_REJECTED_SUFFIX = "fix-rejected"
FIX_BACKOFF_SUFFIX = "fix-backoff"
