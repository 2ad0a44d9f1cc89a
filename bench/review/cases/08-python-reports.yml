written_by: a model
title: Let the usage report be grouped by region or plan
files:
  metering/report.py: |
    def usage_report(db, start, end):
        rows = db.execute(
            "SELECT product, SUM(units) FROM usage WHERE day >= ? AND day < ? GROUP BY product ORDER BY 2 DESC",
            (start.isoformat(), end.isoformat()),
        )
        return [{"group": group, "units": units} for group, units in rows]
  metering/schema.sql: |
    CREATE TABLE usage (
        day TEXT NOT NULL,
        product TEXT NOT NULL,
        region TEXT NOT NULL,
        plan_name TEXT NOT NULL,
        units INTEGER NOT NULL
    );
  metering/dimensions.py: |
    from enum import Enum


    class Dimension(Enum):
        PRODUCT = "product"
        REGION = "region"
        PLAN = "plan_name"
  metering/api.py: |
    from datetime import date

    from fastapi import APIRouter, Depends

    from metering.deps import database, require_admin
    from metering.report import usage_report

    router = APIRouter(dependencies=[Depends(require_admin)])


    @router.get("/usage")
    def usage(start: date, end: date, db=Depends(database)):
        return usage_report(db, start, end)
  metering/deps.py: |
    import os
    import secrets
    import sqlite3
    from contextlib import closing

    from fastapi import Header, HTTPException


    def database():
        with closing(sqlite3.connect(os.environ["DATABASE"], check_same_thread=False)) as db:
            yield db


    def require_admin(x_token: str = Header()):
        if not secrets.compare_digest(x_token.encode(), os.environ["ADMIN_TOKEN"].encode()):
            raise HTTPException(403)
  metering/digest.py: |
    from datetime import date, timedelta

    from metering.report import usage_report


    def weekly_lines(db):
        today = date.today()
        return [f"{row['group']}: {row['units']}" for row in usage_report(db, today - timedelta(days=7), today)]
change:
  metering/report.py: |
    from metering.dimensions import Dimension


    def usage_report(db, start, end, by=Dimension.PRODUCT):
        rows = db.execute(
            f"SELECT {by.value}, SUM(units) FROM usage WHERE day >= ? AND day < ? GROUP BY 1 ORDER BY 2 DESC",
            (start.isoformat(), end.isoformat()),
        )
        return [{"group": group, "units": units} for group, units in rows]
  metering/api.py:
    - replace: "from metering.report"
      with: "from metering.dimensions import Dimension\nfrom metering.report"
    - { replace: "end: date, db", with: "end: date, by: Dimension = Dimension.PRODUCT, db" }
    - { replace: "(db, start, end)", with: "(db, start, end, by)" }
defects: []
