"""${message}"""

import sqlalchemy as sa
from alembic import op
${imports if imports else ""}
revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}


# The previous release keeps running during an upgrade, so add now and remove a release later.
def upgrade() -> None:
    ${upgrades if upgrades else "pass"}
