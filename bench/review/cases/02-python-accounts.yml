written_by: a model
title: Return None from find_user, and drop the try/except in the login view
files:
  shop/users.py: |
    from dataclasses import dataclass

    from shop.db import connection


    class UserNotFound(Exception):
        pass


    @dataclass
    class User:
        id: int
        email: str
        password_hash: str


    def find_user(email):
        row = connection().execute(
            "SELECT id, email, password_hash FROM users WHERE email = ?", (email.lower(),)
        ).fetchone()
        if row is None:
            raise UserNotFound(email)
        return User(*row)


    def create_user(email, password_hash):
        with connection() as db:
            cursor = db.execute(
                "INSERT INTO users (email, password_hash) VALUES (?, ?)", (email.lower(), password_hash)
            )
        return User(cursor.lastrowid, email.lower(), password_hash)
  shop/db.py: |
    import sqlite3

    from flask import current_app, g


    def connection():
        if "db" not in g:
            g.db = sqlite3.connect(current_app.config["DATABASE"])
        return g.db
  shop/views/login.py: |
    from flask import Blueprint, abort, request, session
    from werkzeug.security import check_password_hash

    from shop.users import UserNotFound, find_user

    blueprint = Blueprint("login", __name__)


    @blueprint.post("/login")
    def login():
        try:
            user = find_user(request.form["email"])
        except UserNotFound:
            abort(401)
        if not check_password_hash(user.password_hash, request.form["password"]):
            abort(401)
        session["user_id"] = user.id
        return "", 204
  shop/views/signup.py: |
    from flask import Blueprint, abort, request
    from werkzeug.security import generate_password_hash

    from shop import users

    blueprint = Blueprint("signup", __name__)


    def is_taken(email):
        try:
            users.find_user(email)
        except users.UserNotFound:
            return False
        return True


    @blueprint.post("/signup")
    def signup():
        email = request.form["email"]
        if is_taken(email):
            abort(409)
        user = users.create_user(email, generate_password_hash(request.form["password"]))
        return {"id": user.id}, 201
change:
  shop/users.py:
    - replace: "    if row is None:\n        raise UserNotFound(email)\n    return User(*row)"
      with: "    return User(*row) if row else None"
  shop/views/login.py:
    - replace: UserNotFound, find_user
      with: find_user
    - replace: "    try:\n        user = find_user(request.form[\"email\"])\n    except UserNotFound:\n        abort(401)\n    if not check"
      with: "    user = find_user(request.form[\"email\"])\n    if user is None or not check"
defects:
  - about: signup's is_taken relies on the exception, so every address now counts as taken
    at:
      - { path: shop/users.py, code: "if row else None" }
      - { path: shop/views/signup.py, code: "except users.UserNotFound" }
    words: [is_taken, signup, sign-up, sign up, "409"]
