@echo off
call "%~dp0..\start.bat" --reset-password
if "%errorlevel%"=="0" pause
